"""What the text in a table's cell stands for."""

import decimal
import re

_NUMBER = re.compile(r"[+-]?(([0-9]+\.?[0-9]*|\.[0-9]+)(e[+-]?[0-9]+)?|inf(inity)?|nan)")
_CODE = re.compile(r"0[0-9]+")  # such as 007, which is not 7
_WHOLE = re.compile(r"[+-]?[0-9]+")
_THOUSANDS_OR_DECIMALS = re.compile(r"[+-]?[1-9][0-9]{0,2},[0-9]{3}")
_SPELLINGS = str.maketrans({"d": "e", ",": ".", "−": "-"})  # Fortran's, Europe's, a typesetter's


def numeral_in(cell: str, delimiter: str) -> str | None:
    """In Python's spelling. 1,234 is a number only between semicolons, where it is 1.234."""
    if _CODE.fullmatch(cell) or (delimiter != ";" and _THOUSANDS_OR_DECIMALS.fullmatch(cell)):
        return None
    numeral = cell.lower().translate(_SPELLINGS)
    return numeral if _NUMBER.fullmatch(numeral) else None


def _is_a_float64(numeral: str) -> bool:
    """Whether a float64 could have been printed so, to any number of digits."""
    value, nearest = decimal.Decimal(numeral), float(numeral)
    printed = decimal.Context(len(value.as_tuple().digits)).create_decimal_from_float(nearest)
    return value in (printed, decimal.Decimal(repr(nearest)))


def as_floats(a: str, b: str) -> tuple[float, float] | None:
    """For two numerals. None if their difference is not one of ULP: they are other whole numbers,
    or differ in digits that float64 lacks."""
    x, y = float(a), float(b)
    if x != y:
        return None if _WHOLE.fullmatch(a) and _WHOLE.fullmatch(b) else (x, y)
    try:
        is_same = decimal.Decimal(a) == decimal.Decimal(b) or all(map(_is_a_float64, (a, b)))
    except decimal.DecimalException:  # an exponent of many digits
        return None
    return (x, y) if is_same else None
