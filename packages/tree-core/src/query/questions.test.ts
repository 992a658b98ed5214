import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { csvParse } from 'd3-dsv';
import { describe, expect, it } from 'vitest';
import { readText } from '../../../../testing/read-text.ts';
import { getSharedPath, hasShared, sharedDatasets } from '../../../../testing/shared-data.ts';
import { selectRows } from '../condition/select-rows.ts';
import { parseQuery } from './parse-query.ts';

// Model-labelled. Each phrasing has a predicate on the file's own rows, in which an empty cell is NaN.
const PHRASINGS = {
  titanic: {
    'what is the survival rate for women?': (r) => r.Sex === 'female',
    'survival among men over 50': (r) => r.Sex === 'male' && r.Age > 50,
    'survival by sex': () => true,
    'how many women survived?': (r) => r.Sex === 'female' && r.Survived === 1,
    'what share of men survived': (r) => r.Sex === 'male',
    'were women more likely to survive than men?': (r) => r.Sex === 'female',
    'survivors under 10': (r) => r.Survived === 1 && r.Age < 10,
    'men who did not survive': (r) => r.Sex === 'male' && r.Survived === 0,
    "passengers who didn't survive": (r) => r.Survived === 0,
    'non-survivors over 60': (r) => r.Survived === 0 && r.Age > 60,
    'travellers in their 30s': (r) => r.Age >= 30 && r.Age < 40,
    'people between 20 and 30 years old': (r) => r.Age >= 20 && r.Age <= 30,
    'women aged 65 or older': (r) => r.Sex === 'female' && r.Age >= 65,
    'fare above average': (r) => r.Fare > 32.2042,
    'top 10% fare': (r) => r.Fare >= 77.9583,
    'fare of at least $50': (r) => r.Fare >= 50,
    'fare under 10 dollars': (r) => r.Fare < 10,
    'name contains "Mrs."': (r) => r.Name.includes('Mrs.'),
    'name starts with Ander': (r) => r.Name.startsWith('Ander'),
    'name does not contain Miss': (r) => !/miss/i.test(r.Name),
    C85: (r) => r.Cabin === 'C85',
    'passengers with no sibsp': (r) => r.SibSp === 0,
    'passengers with parch': (r) => r.Parch > 0,
    'neither sibsp nor parch': (r) => r.SibSp === 0 && r.Parch === 0,
    'cabin is missing, male': (r) => Number.isNaN(r.Cabin) && r.Sex === 'male',
    'women who embarked at C': (r) => r.Sex === 'female' && r.Embarked === 'C',
    'pclass 3 men vs pclass 1 men': (r) => r.Pclass === 3 && r.Sex === 'male',
    'third class women': (r) => r.Pclass === 3 && r.Sex === 'female',
    'boys under 12': (r) => r.Sex === 'male' && r.Age < 12,
    'passengers without a cabin': (r) => Number.isNaN(r.Cabin),
  },
  adult: {
    'income among women with a doctorate': (r) => r.sex === 'Female' && r.education === 'Doctorate',
    'income by education': () => true,
    'income by race for men': (r) => r.sex === 'Male',
    'what is the >50K rate for divorced men?': (r) => r['marital-status'] === 'Divorced' && r.sex === 'Male',
    'is income higher for men than women?': (r) => r.sex === 'Male',
    'does income differ between husbands and wives': (r) => r.relationship === 'Husband',
    'workers in sales': (r) => r.occupation === 'Sales',
    'employees over 60': (r) => r.age > 60,
    'people working in tech support': (r) => r.occupation === 'Tech-support',
    'women who work more than 50 hours per week': (r) => r.sex === 'Female' && r['hours-per-week'] > 50,
    'hours per week under 20': (r) => r['hours-per-week'] < 20,
    'less than 30 hours': (r) => r['hours-per-week'] < 30,
    'people with capital gain': (r) => r['capital-gain'] > 0,
    'men without capital loss': (r) => r.sex === 'Male' && r['capital-loss'] === 0,
    'neither capital gain nor capital loss': (r) => r['capital-gain'] === 0 && r['capital-loss'] === 0,
    'capital gain over $10k': (r) => r['capital-gain'] > 10_000,
    'neither white nor black': (r) => r.race !== 'White' && r.race !== 'Black',
    'non-white men in their 40s': (r) => r.race !== 'White' && r.sex === 'Male' && r.age >= 40 && r.age < 50,
    'never-married women under 25': (r) => r['marital-status'] === 'Never-married' && r.sex === 'Female' && r.age < 25,
    'widowed or divorced': (r) => ['Widowed', 'Divorced'].includes(r['marital-status']),
    'people from Canada or Germany': (r) => ['Canada', 'Germany'].includes(r['native-country']),
    'country is not United States': (r) =>
      typeof r['native-country'] === 'string' && r['native-country'] !== 'United-States',
    'workclass contains gov': (r) => /gov/.test(r.workclass),
    'marital status starts with married': (r) => r['marital-status'].startsWith('Married'),
    'how many men have a masters?': (r) => r.sex === 'Male' && r.education === 'Masters',
    'age above the median': (r) => r.age > 37,
    'women with some college': (r) => r.sex === 'Female' && r.education === 'Some-college',
    'unmarried women': (r) => r.relationship === 'Unmarried' && r.sex === 'Female',
    'high school graduates': (r) => r.education === 'HS-grad',
    'women earning >50K': (r) => r.sex === 'Female' && r.income === '>50K',
  },
  penguins: {
    'species by island': () => true,
    'species among females': (r) => r.sex === 'FEMALE',
    'what is the share of Gentoo on Biscoe?': (r) => r.island === 'Biscoe',
    'birds on Dream island': (r) => r.island === 'Dream',
    'males from Torgersen': (r) => r.sex === 'MALE' && r.island === 'Torgersen',
    'penguins not on Biscoe': (r) => r.island !== 'Biscoe',
    'neither Adelie nor Gentoo': (r) => r.species === 'Chinstrap',
    'non-Adelie males': (r) => r.species !== 'Adelie' && r.sex === 'MALE',
    'body mass over 4.5 kg': (r) => r.body_mass_g > 4500,
    'mass under 3500g': (r) => r.body_mass_g < 3500,
    'body mass between 3 kg and 4 kg': (r) => r.body_mass_g >= 3000 && r.body_mass_g <= 4000,
    'flipper length over 21 cm': (r) => r.flipper_length_mm > 210,
    'flippers longer than 200 mm': (r) => r.flipper_length_mm > 200,
    'bill depth below 15': (r) => r.bill_depth_mm < 15,
    'depth at least 20mm': (r) => r.bill_depth_mm >= 20,
    'bill length from 40 to 45': (r) => r.bill_length_mm >= 40 && r.bill_length_mm <= 45,
    'top 5% by body mass': (r) => r.body_mass_g >= 5650,
    'body mass in the bottom 10%': (r) => r.body_mass_g <= 3300,
    'females with body mass above the median': (r) => r.sex === 'FEMALE' && r.body_mass_g > 4050,
    'how many chinstraps are there?': (r) => r.species === 'Chinstrap',
    'show me all male gentoos': (r) => r.sex === 'MALE' && r.species === 'Gentoo',
    'Adelie penguins on Dream or Torgersen': (r) => r.species === 'Adelie' && r.island !== 'Biscoe',
    'sex unknown': (r) => Number.isNaN(r.sex),
    'penguins with missing body mass': (r) => Number.isNaN(r.body_mass_g),
    'males vs females': (r) => r.sex === 'MALE',
    'compare Biscoe with Dream': (r) => r.island === 'Biscoe',
    'island ends with sen': (r) => r.island === 'Torgersen',
    'all islands except Dream': (r) => r.island !== 'Dream',
    'penguins heavier than 5 kg': (r) => r.body_mass_g > 5000,
    'gentoo females, flipper length 210+': (r) =>
      r.species === 'Gentoo' && r.sex === 'FEMALE' && r.flipper_length_mm >= 210,
  },
  diamonds: {
    'average price of ideal cut diamonds': (r) => r.cut === 'Ideal',
    'what is the average price for color D?': (r) => r.color === 'D',
    'price by cut': () => true,
    'price by clarity for premium diamonds': (r) => r.cut === 'Premium',
    'how does price vary by color?': () => true,
    'is price higher for fair cut?': (r) => r.cut === 'Fair',
    'price of diamonds over 2 carats': (r) => r.carat > 2,
    'stones under 0.5 carat': (r) => r.carat < 0.5,
    'between 1 and 2 carats': (r) => r.carat >= 1 && r.carat <= 2,
    'one carat or more': (r) => r.carat >= 1,
    'very good cut': (r) => r.cut === 'Very Good',
    'good or very good cut': (r) => r.cut === 'Good' || r.cut === 'Very Good',
    'neither ideal nor premium': (r) => r.cut !== 'Ideal' && r.cut !== 'Premium',
    'non-ideal diamonds with clarity IF': (r) => r.cut !== 'Ideal' && r.clarity === 'IF',
    'VVS1 or VVS2': (r) => r.clarity.startsWith('VVS'),
    'clarity starts with SI': (r) => r.clarity.startsWith('SI'),
    'color D, E or F': (r) => 'DEF'.includes(r.color),
    'color is not J': (r) => r.color !== 'J',
    'price over $10,000': (r) => r.price > 10_000,
    'price under 1.5k': (r) => r.price < 1500,
    'price above 15 thousand': (r) => r.price > 15_000,
    'price between $500 and $1,000': (r) => r.price >= 500 && r.price <= 1000,
    'top 1% price': (r) => r.price >= 17_379,
    'price below the median': (r) => r.price < 2401,
    'depth over 65%': (r) => r.depth > 65,
    'table at most 54': (r) => r.table <= 54,
    'how many premium diamonds have color G?': (r) => r.cut === 'Premium' && r.color === 'G',
    'ideal versus fair': (r) => r.cut === 'Ideal',
    'diamonds that cost more than $5,000': (r) => r.price > 5000,
    'x > 8 and y > 8': (r) => r.x > 8 && r.y > 8,
  },
  'credit-g': {
    'bad rate for renters': (r) => r.housing === 'rent',
    'what is the bad rate among applicants under 25?': (r) => r.age < 25,
    'class by purpose': () => true,
    'class by housing for foreign workers': (r) => r.foreign_worker === 'yes',
    'loans for a new car': (r) => r.purpose === 'new car',
    'loans for education or business': (r) => ['education', 'business'].includes(r.purpose),
    'applicants older than 60': (r) => r.age > 60,
    'borrowers with a guarantor': (r) => r.other_parties === 'guarantor',
    'borrowers without other parties': (r) => r.other_parties === 'none',
    'people with other payment plans': (r) => r.other_payment_plans !== 'none',
    'customers with a telephone': (r) => r.own_telephone === 'yes',
    'customers without a telephone': (r) => r.own_telephone === 'none',
    'no telephone, unemployed': (r) => r.own_telephone === 'none' && r.employment === 'unemployed',
    'non-foreign workers': (r) => r.foreign_worker === 'no',
    'neither skilled nor unskilled resident': (r) => !['skilled', 'unskilled resident'].includes(r.job),
    'no checking': (r) => r.checking_status === 'no checking',
    'checking status <0': (r) => r.checking_status === '<0',
    'savings >=1000': (r) => r.savings_status === '>=1000',
    'purpose contains car': (r) => r.purpose.includes('car'),
    'personal status starts with female': (r) => r.personal_status.startsWith('female'),
    'credit history contains critical': (r) => r.credit_history.includes('critical'),
    'amount over 5,000': (r) => r.credit_amount > 5000,
    'top 10% credit amount': (r) => r.credit_amount >= 7228,
    'duration of 24 or more': (r) => r.duration >= 24,
    'duration over 36 months': (r) => r.duration > 36,
    'more than one existing credits': (r) => r.existing_credits > 1,
    'two dependents': (r) => r.num_dependents === 2,
    'single men': (r) => r.personal_status === 'male single',
    'bad loans with real estate': (r) => r.class === 'bad' && r.property_magnitude === 'real estate',
    'own housing vs rent': (r) => r.housing === 'own',
  },
};

async function readShared(tableName) {
  const { file, target } = sharedDatasets.find(({ name }) => name === tableName);
  const bytes = readFileSync(getSharedPath(`data/${file}`));
  const toValue = (cell) => (cell === '' ? Number.NaN : Number.isNaN(Number(cell)) ? cell : Number(cell));
  const records = csvParse((file.endsWith('.gz') ? gunzipSync(bytes) : bytes).toString(), (row) =>
    Object.fromEntries(Object.entries(row).map(([name, cell]) => [name, toValue(cell)])),
  );
  const { table } = await readText(bytes);
  const parse = (text) => parseQuery(table, text, { tableName, target });
  return { records, parse, countRows: (text) => selectRows(table, parse(text).condition).length, table };
}

describe.skipIf(!hasShared)('questions', () => {
  it('answers nine in ten phrasings over five tables, and misreads none', async () => {
    const [rejected, misread] = [[], []];
    for (const [tableName, phrasings] of Object.entries(PHRASINGS)) {
      const { records, parse, table } = await readShared(tableName);
      for (const [text, predicate] of Object.entries(phrasings)) {
        const expectedRows = records.flatMap((record, row) => (predicate(record) ? [row] : []));
        try {
          const { condition, query } = parse(text);
          if (String([...selectRows(table, condition)]) !== String(expectedRows)) misread.push(`${text} => ${query}`);
        } catch (error) {
          expect(error.code).toBe('BAD_QUERY');
          rejected.push(`${text}: ${error.message}`);
        }
      }
    }
    expect(Object.values(PHRASINGS).flatMap(Object.keys)).toHaveLength(150);
    expect(misread).toEqual([]);
    expect(rejected.length, rejected.join('\n')).toBeLessThanOrEqual(15);
  });

  describe('on telco-churn', async () => {
    const { parse, countRows } = hasShared ? await readShared('telco-churn') : {};

    it.each([
      ['churn in fiber optic customers', 3096],
      ['what is the churn rate for fiber optic customers?', 3096],
      ['churn among senior citizens', 1142],
      ['Churn = Yes', 1869],
      ['churn', 1869],
      ['churn in (Yes), senior citizens', 476],
      ['customers without internet', 1526],
      ['with internet service', 5517],
      ['neither partner nor dependents', 3280],
      ['non-senior women with dependents', 986],
      ['2 year contract', 1695],
      ['7590-VHVEG', 1],
      ['PaymentMethod contains automatic', 3066],
      ['top 10% MonthlyCharges', 708],
      ['subscribers paying by electronic check', 2365],
    ])('%s', (text, rowCount) => {
      expect(countRows(text)).toBe(rowCount);
    });

    it.each([
      ['churn by contract', { query: 'all rows', by: 'Contract', versus: null }],
      ['churn by payment method among women', { query: 'gender = "Female"', by: 'PaymentMethod' }],
      ['is churn higher for women?', { query: 'gender = "Female"', versus: 'gender != "Female" or gender is missing' }],
      ['do seniors churn more than the rest?', { query: 'SeniorCitizen = 1', versus: 'not (SeniorCitizen = 1)' }],
      ['DSL vs fiber optic', { query: 'InternetService = "DSL"', versus: 'InternetService = "Fiber optic"' }],
    ])('%s', (text, expected) => {
      expect(parse(text)).toMatchObject(expected);
    });

    it.each([
      ['tenure over 2 years', /What is the unit of tenure\?/],
      ['paying more than $100 a month', /Which column is "more than \$100" about\?.*"MonthlyCharges"/],
      ['average MonthlyCharges for women', /asks about MonthlyCharges, but the target is Churn/],
      ['rich women with dependents', /"rich" is not a column/],
      ['female smokers', /"smokers" is not a column/],
      ['women without', /needed after "without"/],
      ['unpartnered women', /"unpartnered" is not a column/],
      ['boys with dependents', /"boys" is not a column/],
      ['tenure, women', /tenure needs a number/],
      ['3 year contract', /./],
    ])('rejects %j without a suggestion that changes its meaning', (text, message) => {
      const expected = {
        message: expect.stringMatching(message),
        details: expect.objectContaining({ suggestions: [] }),
      };
      expect(() => parse(text)).toThrow(expect.objectContaining(expected));
    });
  });
});

it.each([
  ['discount / 10% / 25% / 40%', 20],
  ['discount / 0.1 / 0.25 / 0.4', 0.2],
  ['discount / 10 / 25 / 40', 20],
])('reads a percentage on the scale of %j', async (content, bound) => {
  expect(parseQuery((await readText(content)).table, 'discount > 20%').query).toBe(`discount > ${bound}`);
});
