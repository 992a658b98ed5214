import { describe, expect, test } from 'vitest';
import { hasShared, readSharedTable } from '../../../../testing/shared-data.ts';
import { parseQuery } from './parse-query.ts';

// Model-labelled. `a => b` must parse to b; `a ?> b` must be rejected with a suggestion that parses to b.
const PHRASINGS = {
  titanic: `
    women => Sex = "female"
    female passengers under 18 => Sex = "female" and Age < 18
    men over 60 => Sex = "male" and Age > 60
    males aged 20 to 30 => Sex = "male" and 20 <= Age <= 30
    passengers who survived => Survived = "1"
    not survived => (Survived != "1" or Survived is missing)
    survived over 60 => Survived = "1" and Age > 60
    survived = no => Survived = "0"
    pclass 1 or 2 => Pclass = 1 or Pclass = 2
    pclass in (1,2), female => (Pclass = 1 or Pclass = 2) and Sex = "female"
    Pclass is not 3 => Pclass < 3 or Pclass > 3
    fare over $100 => Fare > 100
    fare > 10 and < 50 => 10 < Fare < 50
    women under 20 or over 60 => Sex = "female" and (Age < 20 or Age > 60)
    women over 60 or men under 20 => (Sex = "female" and Age > 60) or (Sex = "male" and Age < 20)
    age 65+ => Age >= 65
    age 30 and over => Age >= 30
    18 years old or younger => Age <= 18
    missing age => Age is missing
    age is unknown => Age is missing
    age > 60 or missing => Age > 60 or Age is missing
    embarked at S => Embarked = "S"
    embarked C or Q => Embarked in ("C", "Q")
    gender: female => Sex = "female"
    sibsp>=1 & parch==0 => SibSp >= 1 and Parch = 0
    over 60 fare > 10 => Age > 60 and Fare > 10
    fare > 7,25 ?> Fare > 7.25
    age 40-30 ?> 30 <= Age <= 40
    femal ?> Sex = "female"
    class 1 ?> Pclass = 1
    first class women ?> Pclass = 1 and Sex = "female"
    fare > 10, under 18 ?> Fare > 10 and Age < 18
    survivors => Survived = "1"
    women with age < 10 or fare > 100 ?> Sex = "female" and (Age < 10 or Fare > 100)`,
  'telco-churn': `
    churn => Churn = "Yes"
    contract month-to-month => Contract = "Month-to-month"
    month to month contract => Contract = "Month-to-month"
    customers on a two year contract => Contract = "Two year"
    one year or two year contract => Contract in ("One year", "Two year")
    bank transfer (automatic) => PaymentMethod = "Bank transfer (automatic)"
    not senior citizen => not (SeniorCitizen = 1)
    senior citizens with fiber optic => SeniorCitizen = 1 and InternetService = "Fiber optic"
    senior citizen = yes => SeniorCitizen = 1
    women with a partner and no dependents => gender = "Female" and Partner = "Yes" and Dependents = "No"
    no internet service => InternetService = "No"
    no tech support => TechSupport in ("No", "No internet service")
    tech support no => TechSupport = "No"
    partner no dependents yes => Partner = "No" and Dependents = "Yes"
    paperless billing, electronic check => PaperlessBilling = "Yes" and PaymentMethod = "Electronic check"
    monthly charges between 50 and 80 and churn => 50 <= MonthlyCharges <= 80 and Churn = "Yes"
    total charges above 1,000 => TotalCharges > 1000
    total charges > 2.5k => TotalCharges > 2500
    tenure no more than 12 => tenure <= 12
    churn is true => Churn = "Yes"
    churn not partner => Churn = "Yes" and (Partner != "Yes" or Partner is missing)
    internet service is not DSL => InternetService != "DSL"
    streaming tv or streaming movies => StreamingTV = "Yes" or StreamingMovies = "Yes"
    churned => Churn = "Yes"
    fiber ?> InternetService = "Fiber optic"
    payment method credit card => PaymentMethod = "Credit card (automatic)"
    partner no dependents ?> Partner = "Yes" and Dependents = "No"
    without partner or dependents ?> (Partner != "Yes" or Partner is missing) and (Dependents != "Yes" or Dependents is missing)
    over 60 ?> tenure > 60`,
  adult: `
    income >50K => income = ">50K"
    income <= 50k => income = "<=50K"
    >50K, female => income = ">50K" and sex = "Female"
    adults with a doctorate => education = "Doctorate"
    bachelors, masters or doctorate => education in ("Bachelors", "Masters", "Doctorate")
    never married men => "marital-status" = "Never-married" and sex = "Male"
    not in family => relationship = "Not-in-family"
    relationship not in family => relationship = "Not-in-family"
    relationship not in (husband, wife) => relationship not in ("Husband", "Wife")
    husbands from mexico => relationship = "Husband" and "native-country" = "Mexico"
    more than 40 hours per week => "hours-per-week" > 40
    hours per week 35-45 => 35 <= "hours-per-week" <= 45
    education num >= 13 => "education-num" >= 13
    education 11th => education = "11th"
    7th-8th => education = "7th-8th"
    capital gain > 0 or capital loss > 0 => "capital-gain" > 0 or "capital-loss" > 0
    non-white women => (race != "White" or race is missing) and sex = "Female"
    native country other than united states => "native-country" != "United-States"
    occupation is missing => occupation is missing
    30 <= age < 40 => 30 <= age < 40
    income over 50K ?> income = ">50K"
    bachelor ?> education = "Bachelors"
    married ?> "marital-status" = "Married-civ-spouse"
    hours > 40 => "hours-per-week" > 40`,
  penguins: `
    female penguins on Biscoe => sex = "FEMALE" and island = "Biscoe"
    Adelie or Gentoo => species in ("Adelie", "Gentoo")
    gentoos from biscoe island => species = "Gentoo" and island = "Biscoe"
    body mass over 4000 g => body_mass_g > 4000
    flipper length >= 200mm => flipper_length_mm >= 200
    bill length mm 40..45 => 40 <= bill_length_mm <= 45
    sex is not male => sex != "MALE"
    sex M => sex = "MALE"
    all penguins except Adelie => (species != "Adelie" or species is missing)
    island in ('Dream', 'Biscoe') => island in ("Dream", "Biscoe")
    chinstap ?> species = "Chinstrap"
    bill > 45 ?> bill_length_mm > 45
    body mass > 4 kg => body_mass_g > 4000
    (male and Dream ?> sex = "MALE" and island = "Dream"`,
};

describe.skipIf(!hasShared).each(Object.entries(PHRASINGS))('phrasings on %s', (tableName, list) => {
  const table = hasShared && readSharedTable(tableName).table;
  const parse = (text) => parseQuery(table, text, { tableName });
  const lines = list.trim().split(/\n\s*/);

  test.each(lines)('%s', (line) => {
    const [input, arrow, expectedQuery] = line.split(/ (=>|\?>) /);
    if (arrow === '=>') return expect(parse(input).condition).toEqual(parse(expectedQuery).condition);
    let details = null;
    try {
      details = parse(input);
    } catch (error) {
      details = error.details;
    }
    expect(details.suggestions?.map((suggestion) => parse(suggestion).query) ?? details.query).toContain(
      parse(expectedQuery).query,
    );
    expect(details.suggestions).toBeDefined();
  });
});
