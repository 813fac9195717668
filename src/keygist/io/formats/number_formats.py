"""A spreadsheet's number as its cell shows it: 7 under `000` is 007, 1.8 under `0.00` is 1.80."""

import re
from decimal import ROUND_HALF_UP, Decimal, localcontext

_DIGITS = re.compile(r"(?P<whole>[#0,]*[#0])(?:\.(?P<fixed>0*)(?P<optional>#*))?")
_UNSHOWN = re.compile(r'[_*].|\[\$([^-\]]*)[^\]]*\]|\[[^\]]*\]|\\(.)|"([^"]*)"')


def shown_number(value: float, number_format: str) -> str | float:
    """The value itself under `General`, or a format for fractions, exponents or digit groups."""
    pattern = _UNSHOWN.sub(lambda m: "".join(filter(None, m.groups())), number_format.split(";")[0])
    found = list(_DIGITS.finditer(pattern))
    if len(found) != 1 or found[0].string[found[0].end() :].startswith(","):
        return value
    whole, fixed, optional = found[0].groups("")
    number = Decimal(str(abs(value))) * (100 if "%" in pattern else 1)
    with localcontext(rounding=ROUND_HALF_UP):
        digits = f"{number:{',' if ',' in whole else ''}.{len(fixed + optional)}f}"
    before, _, after = digits.partition(".")
    after = after.rstrip("0").ljust(len(fixed), "0")
    digits = before.zfill(whole.count("0")) + ("." + after if after else "")
    shown = pattern[: found[0].start()] + digits + pattern[found[0].end() :]
    return ("-" if value < 0 else "") + shown.strip()
