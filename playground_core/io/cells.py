"""Recognises a cell as a number, a date or a missing value. The patterns suit `re` and Arrow."""

import re

Cells = list[list[str]]
# Digits that would change if they were read as a number.
CODE = re.compile(r"\s*(0\d{2,}|[1-9]\d{15,})\s*")
_ERRORS = {
    "English": "#n/a #div/0! #value! #ref! #name? #num! #null! #spill! #calc! #error!",
    "German": "#nv #wert! #bezug! #zahl! #überlauf!",
    "French": "#valeur! #nom? #nombre! #nul!",
    "Spanish": "#n/d #¡div/0! #¡valor! #¡ref! #¿nombre? #¡num! #¡nulo!",
    "Portuguese and Italian": "#valor! #nome? #núm! #nulo! #valore! #rif! #nullo!",
    "Dutch": "#n/b #deel/0! #waarde! #verw! #naam? #getal! #leeg!",
    "Russian": "#н/д #дел/0! #знач! #ссылка! #имя? #число! #пусто!",
}
SPREADSHEET_ERRORS = frozenset(" ".join(_ERRORS.values()).split())
# An error in any other language. Among labels it could be a hashtag.
ERROR_SHAPE = r"#[^ ]+[!?]|[Ee]rr:[0-9]{3}"
# These are missing in any column; the others only among numbers and dates, as NA is also a region.
NEVER_LABELS = SPREADSHEET_ERRORS | {"", "?"}
MISSING_WORDS = NEVER_LABELS | (
    {"na", "n/a", "n.a.", "n.a", "<na>", "nan", "-nan", "nat", "null", "none", "nil", "\\n"}
    | {"missing", "unknown", "nd", "n.d.", "n/d", "k.a.", "#na", "(null)", "(blank)"}
    | {sign + word for sign in ("", "+", "-") for word in ("inf", "infinity", "∞")}
)
MISSING_TEXT = rf"[-–—−.…*?_:/]*|{ERROR_SHAPE}"

CURRENCY = r"(?:[A-Z]{0,2}\$|[€£¥₹₩₽₺]|EUR|USD|GBP|CHF)"
ACCOUNTING_ZERO = rf"{CURRENCY} *-|- *{CURRENCY}"
_EXPONENT = r"(?:[eE][-+]?[0-9]+)?"


def number_pattern(decimal: str) -> str:
    """A number with this decimal mark, and any other mark between groups of three digits."""
    group = "[, ']" if decimal == "." else "[. ']"
    lakhs = r"|[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}" if decimal == "." else ""
    whole = rf"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:{group}[0-9]{{3}})+{lakhs})"
    return rf"[-+]?(?:{whole}(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+){_EXPONENT}"


MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[A-Za-z]{0,6}\.?"
DAY = (
    r"[0-9]{4}[-/.][0-9]{1,2}[-/.][0-9]{1,2}"
    r"|[0-9]{1,2}[-/][0-9]{1,2}[-/](?:[0-9]{4}|[0-9]{2})"
    r"|[0-9]{1,2}\. ?[0-9]{1,2}\. ?[0-9]{4}|[0-9]{2}\.[0-9]{2}\.[0-9]{2}"
    r"|(?:1[6-9]|2[01])[0-9]{2}-[0-9]{2}"
    rf"|[0-9]{{1,2}}\.?[- ]{MONTH}[- ](?:[0-9]{{4}}|[0-9]{{2}})"
    rf"|{MONTH}[- ](?:[0-9]{{1,2}},? )?[0-9]{{4}}"
)
DATE_TIME = (
    rf"(?P<day>{DAY})"
    r"(?:(?:T|,? +)(?P<hour>[0-9]{1,2}):(?P<minute>[0-5][0-9])"
    r"(?::(?P<second>[0-5][0-9](?:\.[0-9]+)?))? ?(?P<half>[AaPp][Mm])?"
    r" ?(?:Z|UTC|GMT)?(?:(?P<zone_hour>[-+][0-9]{2}):?(?P<zone_minute>[0-9]{2})?)?)?"
)

_NUMBER = re.compile(
    r"-?[0-9]+(?:[.,][0-9]+)?|"  # the common case first, for speed
    rf"[-(]?(?:{CURRENCY} *\(?| ?)(?:{number_pattern('.')}|{number_pattern(',')})"
    rf"(?: *{CURRENCY}| ?%?)[-)]?|{ACCOUNTING_ZERO}"
)
_DATE_TIME = re.compile(DATE_TIME)
_MISSING_TEXT = re.compile(MISSING_TEXT)
LOOKALIKES = {"−": "-", "–": "-", "’": "'", "\u00a0": " ", "\u202f": " ", "\u2009": " "}
_PLAIN = str.maketrans(LOOKALIKES)


def is_missing(cell: str) -> bool:
    return cell.lower() in MISSING_WORDS or bool(_MISSING_TEXT.fullmatch(cell))


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell if cell.isascii() else cell.translate(_PLAIN)))


def is_date(cell: str) -> bool:
    return bool(_DATE_TIME.fullmatch(cell))


def is_value(cell: str) -> bool:
    return is_number(cell) or is_date(cell)


def is_word(cell: str) -> bool:
    return not is_value(cell) and not is_missing(cell)
