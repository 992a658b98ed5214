import type { Feature } from '../../model/model.ts';
import { MARKERS } from '../../table/text/missing-markers.ts';
import { MONTHS } from '../../table/text/parse-date.ts';
import { MAGNITUDE_EXPONENTS } from '../../table/text/parse-number.ts';
import { CELL_PATTERNS } from './cell-patterns.ts';

const READ_LABEL = `_MISSING_MARKERS = ${JSON.stringify([...MARKERS])}


def _format_label(cell):
    if isinstance(cell, bool):
        return str(cell).lower()
    return str(int(cell)) if isinstance(cell, float) and cell.is_integer() else str(cell)


def _create_label_reader(rules):
    """If rules is None, labels are compared exactly."""
    if rules is None:
        return lambda cell: _format_label(cell) if str(cell).strip() else None
    by_spelling, by_key, by_number = dict(rules["bySpelling"]), dict(rules["byKey"]), dict(rules["byNumber"])

    def read(cell):
        if str(cell) in by_spelling:
            return by_spelling[str(cell)]
        is_numpy_boolean = getattr(cell, "dtype", None) == "bool"
        text = unicodedata.normalize("NFC", _trim_cell(_format_label(bool(cell) if is_numpy_boolean else cell)))
        if text in by_spelling:
            return by_spelling[text]
        if text in rules["missing"] or (text.lower() in _MISSING_MARKERS and text not in rules["notMissing"]):
            return None
        key = re.sub(r"\\s+", " ", unicodedata.normalize("NFKC", text))
        key = re.sub(r"^(-?[0-9]+)\\.0+$", r"\\1", re.sub(r"(?<=[^\\W\\d_])\\.$", "", key))
        fallback = by_number.get(float(text), text) if _NUMERIC_LABEL.search(text) else text
        return by_key.get(key if rules["isCaseSensitive"] else key.lower(), fallback)

    return read`;

const READ_NUMBER = `_MAGNITUDE_EXPONENTS = ${JSON.stringify(MAGNITUDE_EXPONENTS)}


def _parse_seconds(match, rules):
    """A clock time or a duration."""
    sign, days, first, second, third, fraction, meridiem = match.groups("")
    is_minutes_first = not third and not meridiem and (fraction or rules["timeNotation"] == "m:ss")
    hours, minutes, seconds = map(int, (0, first, second) if is_minutes_first else (first, second, third or 0))
    if meridiem and hours > 12:
        return math.nan
    hour = hours % 12 + (12 if meridiem.lower() == "pm" else 0) if meridiem else hours
    return float(f"{sign}{((int(days or 0) * 24 + hour) * 60 + minutes) * 60 + seconds}.{fraction or 0}")


def _parse_number(text, rules):
    """A bound such as >100 is the adjacent number."""
    text = re.sub("[\\u2212\\u2013]", "-", unicodedata.normalize("NFKC", _trim_cell(text))).replace("\\u2019", "'")
    if time := rules["timeNotation"] and _TIME_VALUE.search(text):
        return _parse_seconds(time, rules)
    bound = _BOUND_PREFIX.search(text)
    match = _NUMBER.search(_BRACKETED.sub(r"-\\1\\2", text[bound.end() :] if bound else re.sub(r"\\+$", "", text)))
    if not match:
        return math.nan
    outer_sign, prefix, inner_sign, digits, trailing_sign, suffix = match.groups("")
    letters = re.match("[A-Za-z]*", suffix).group()
    magnitude = 0 if prefix + suffix == "m" else _MAGNITUDE_EXPONENTS.get(letters, 0)
    signs, unit = outer_sign + inner_sign + trailing_sign, prefix + suffix[len(letters) if magnitude else 0 :].strip()
    decimals = [name for name in rules["decimals"] if (_WITH_POINT if name == "point" else _WITH_COMMA).search(digits)]
    if not decimals or len(signs) > 1 or (unit and unit not in rules["units"]):
        return math.nan
    plain = re.sub("[,' ]", "", digits) if decimals[0] == "point" else re.sub("[.' ]", "", digits).replace(",", ".")
    significand, _, exponent = plain.lower().partition("e")
    value = float(f"{signs}{significand}e{int(exponent or 0) + magnitude - (2 if unit == '%' and rules['isFraction'] else 0)}")
    side = {">": 1, "<": -1}.get(bound and bound.group(1), 0)
    return value + side * (abs(value) / 2**52 + 1e-300)


def _convert_number(cell, rules):
    if hasattr(cell, "total_seconds"):
        return cell.total_seconds()
    return _parse_number(str(cell), rules) if isinstance(cell, str) or hasattr(cell, "isoformat") else float(cell)


def _create_number_reader(rules):
    def read(cell):
        value = _convert_number(cell, rules)
        return value if math.isfinite(value) and value not in rules["sentinels"] else None

    return read`;

const READ_DATE = `_MONTHS = ${JSON.stringify(MONTHS)}


def _to_milliseconds(rules, year_text, month_text, day_text="1"):
    """Midnight in UTC, or NaN if there is no such day. A two-digit year is among the hundred up to maxYear."""
    year = int(year_text) if len(year_text) > 2 else rules["maxYear"] - (rules["maxYear"] - int(year_text)) % 100
    try:
        month = int(month_text) if month_text.isdigit() else [name[: len(month_text)] for name in _MONTHS].index(month_text) + 1
        return (date(year, month, int(day_text)) - date(1970, 1, 1)).days * 86_400_000
    except ValueError:
        return math.nan


def _parse_day(text, rules):
    if match := _YEAR_LAST.search(text):
        first, _, second, year = match.groups()
        readings = {"dmy": _to_milliseconds(rules, year, second, first), "mdy": _to_milliseconds(rules, year, first, second)}
        valid = [readings[order] for order in rules["orders"] if math.isfinite(readings[order])]
        if not rules["hasOrder"] and len(set(valid)) > 1:
            raise ValueError(f'"{text}" may be day-first or month-first. Write it as year-month-day.')
        return valid[0] if valid else math.nan
    if match := _YEAR_FIRST.search(text):
        return _to_milliseconds(rules, *match.group(1, 3, 4))
    if match := _DOTTED.search(text) or _DAY_THEN_NAME.search(text):
        return _to_milliseconds(rules, *[part for part in reversed(match.groups()) if part])
    if match := _NAME_THEN_DAY.search(text):
        return _to_milliseconds(rules, *match.group(3, 1, 2))
    if match := _YEAR_THEN_MONTH.search(text):
        return _to_milliseconds(rules, *match.groups())
    match = _MONTH_THEN_YEAR.search(text)
    return _to_milliseconds(rules, match.group(2) or match.group(3), match.group(1)) if match else math.nan


def _parse_date(text, rules):
    """A time without a zone is UTC."""
    text = _WEEKDAY.sub("", unicodedata.normalize("NFKC", text).lower())
    time = _TIME.search(text)
    if not time:
        return _parse_day(text, rules)
    hours, minutes, seconds, fraction, meridiem, zone_hours, zone_minutes = time.groups("")
    if int(hours) > (12 if meridiem else 23) or int(minutes) > 59 or int(seconds or 0) > 60:
        return math.nan
    hour = int(hours) % 12 + (12 if meridiem == "pm" else 0) if meridiem else int(hours)
    offset = int(zone_hours) * 60 + int(zone_hours[0] + (zone_minutes or "0")) if zone_hours else 0
    milliseconds = int(seconds or 0) * 1000 + int(fraction.ljust(3, "0")[:3])
    return _parse_day(text[: time.start()], rules) + (hour * 60 + int(minutes) - offset) * 60_000 + milliseconds


def _convert_serial_date(value, rules):
    """YYYYMMDD, or days since 1899-12-30."""
    if value.is_integer() and 1e7 <= value < 1e8:
        text = str(int(value))
        return _to_milliseconds(rules, text[:4], text[4:6], text[6:])
    return math.floor((value - 25_569) * 86_400 + 0.5) * 1000 if 3000 <= value < 200_000 else math.nan


def _create_date_reader(rules):
    def read(cell):
        if type(cell).__name__ == "datetime64":
            cell = str(cell.astype("datetime64[ms]"))
        is_text = isinstance(cell, (str, date))
        text = _trim_cell(str(cell)) if is_text else f"{float(cell):.15g}"
        if text in rules["missing"]:
            return None
        is_serial = rules["acceptsSerials"] and re.fullmatch(r"[0-9]+(\\.[0-9]+)?", text)
        value = _convert_serial_date(float(text), rules) if is_serial else math.nan
        if math.isnan(value) and (is_text or not rules["hasSerials"]):
            value = _parse_date(text, rules) if is_text else float(cell)
        return value if math.isfinite(value) and value not in rules["sentinels"] else None

    return read`;

const READERS = {
  category: { source: READ_LABEL, factory: '_create_label_reader' },
  number: { source: READ_NUMBER, factory: '_create_number_reader' },
  date: { source: READ_DATE, factory: '_create_date_reader' },
};

const READ_ROW = `def _trim_cell(text):
    return text.strip("\\0\\u200b\\ufeff").strip()


def _read_row(row):
    """A reader returns None for a missing or invalid cell."""
    cells = {}
    for column, read in _READERS:
        cell = row.get(column)
        if cell is not None and type(cell).__name__ != "NAType" and cell == cell:
            cells[column] = read(cell)
    return cells`;

/** The code that defines `_read_row` for features of `types`, and the statement that must follow that of `_MODEL`. */
export function renderPythonInput(types: readonly Feature['type'][]): { blocks: string[]; setup: string } {
  const patterns = types.flatMap((type) => Object.entries(CELL_PATTERNS[type]));
  const entries = types.map(
    (type) => `    *((name, ${READERS[type].factory}(rules)) for name, rules in _MODEL["columns"]["${type}"]),\n`,
  );
  return {
    blocks: [
      patterns.map(([name, source]) => `_${name} = re.compile(r"${source}", re.ASCII | re.IGNORECASE)`).join('\n'),
      ...types.map((type) => READERS[type].source),
      READ_ROW,
    ],
    setup: `_READERS = [\n${entries.join('')}]`,
  };
}
