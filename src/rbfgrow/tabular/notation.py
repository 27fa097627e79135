"""How numbers, dates and empty cells are written, as patterns that both `re` and Arrow accept."""

import unicodedata


def _number(decimal: str, grouping: str) -> str:
    whole = rf"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:[{grouping} '][0-9]{{3}})+)"
    return rf"[-+]?(?:{whole}(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+)(?:[eEdD][-+]?[0-9]+)?"


NUMBER_WITH = {".": _number(".", ","), ",": _number(",", ".")}
NUMBER = f"(?:{NUMBER_WITH['.']}|{NUMBER_WITH[',']}|[-+]?(?i:inf|infinity))"
_SIGN = r"(?:[$€£¥₹<>≤≥~≈(]|[<>]=|[A-Z]{1,2}\$|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD)"
_UNIT = r"(?:[^0-9]{0,8}|[^0-9]{0,7}[a-z][-^]?[123])"
_LAKHS = r"[0-9]{1,2}(?:,[0-9]{2})+,[0-9]{3}(?:\.[0-9]+)?"
# "12 kg", "8 kg/m3", "$5", "USD 5", "45%", "<0.1", "(4.5)", "1.5 ± 0.2", "1,20,000"
DECORATED_NUMBER = rf"[-+]?{_SIGN}? ?(?:{NUMBER}|{_LAKHS})(?: ?(?:±|\+/-) ?{NUMBER})? ?{_UNIT}"

CLOCK = r"[0-9]{1,2}:[0-9]{2}(?::[0-9]{2}(?:\.[0-9]+)?)?(?: ?(?i:am|pm))?"
_TIME = rf"(?:(?:T|,? +){CLOCK} ?(?:Z|UTC|[-+][0-9]{{2}}(?::?[0-9]{{2}})?)?)?"
_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
YEAR_FIRST = (
    rf"(?:[0-9]{{4}}[-/.][0-9]{{1,2}}[-/.][0-9]{{1,2}}{_TIME}|[12][0-9]{{3}}-(?:0[1-9]|1[0-2]))"
)
YEAR_LAST = rf"([0-9]{{1,2}})[-/.]([0-9]{{1,2}})[-/.]([0-9]{{4}})({_TIME})"
NAMED_MONTH = rf"(?:(?:[0-9]{{1,2}}\.?[- ])?{_MONTH}|{_MONTH} [0-9]{{1,2}}),?[- ][0-9]{{4}}{_TIME}"
_SHORT_YEAR = rf"[0-9]{{1,2}}[-/. ](?:[0-9]{{1,2}}|{_MONTH})[-/. ][0-9]{{2}}{_TIME}"
DATE = f"(?:{YEAR_FIRST}|{YEAR_LAST}|{NAMED_MONTH}|{_SHORT_YEAR}|{CLOCK})"

_SPREADSHEET_ERRORS = ("#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!")
EMPTY_TEXT = ("", "?", "n/a", "nan", "null", "<na>", *_SPREADSHEET_ERRORS)
# Among words these may be categories: "NA" a region, "none" a treatment, "-" a polarity.
EMPTY_VALUE = (*EMPTY_TEXT, "na", "n.a.", "nat", "none", "-", "--", ".", "\u2013", "\u2014")

_PLAIN = {code: code - 0xFEE0 for code in range(0xFF0B, 0xFF1A)} | {
    ord(typographic): ord(plain)
    for typographic, plain in zip("\u2212\u2019\xa0\u202f", "-'  ", strict=True)
}


def plain_digits(text: str) -> str:
    """Full-width digits, typographic minus signs and narrow spaces as ASCII."""
    return text.translate(_PLAIN)


def tidy(text: str) -> str:
    """A name on one line, without stray spaces."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def name_key(name: str) -> str:
    """What two spellings of a column's name have in common."""
    return tidy(unicodedata.normalize("NFKC", name)).casefold()
