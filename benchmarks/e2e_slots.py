"""Checks an E2E description against its record by patterns, with none of keygist's own rules."""

import re

_GAP = r"(?: (?!and\b|with\b|but\b|that\b)[\w-]+){0,3}?"
_CHILDREN = r"(?:family|families|kids?|child|children)"
_LOW, _MID, _HIGH = (
    r"(?:low|poor|poorly)",
    r"(?:average|moderate|moderately|mid|medium)",
    r"(?:high|highly|higher|excellent)",
)


def _rating(word: str, number: str) -> str:
    return (
        rf"{word}[ -](?:customer )?(?:rat|review)"
        rf"|rat(?:ed|ings?)(?: is| of| as| are)? (?:an? )?{word}\b"
        rf"|\b{number}[ -](?:out of|stars?)"
    )


def _price(word: str) -> str:
    after = rf"pric\w+(?: range)?(?: is| of| are)? {word}\b(?! cust| rat)"
    return rf"{word}[ -](?:pric|cost)|{after}"


# For each field, classes of values that mean the same, and how a text states each class.
_STATED = {
    "eatType": {"pub": r"\bpub\b", "coffee shop": "coffee shop", "restaurant": "restaurant"},
    "food": {
        name: name.lower().replace(" ", "[ -]")
        for name in ("Chinese", "English", "French", "Indian", "Italian", "Japanese", "Fast food")
    },
    "priceRange": {
        "cheap|less than £20": rf"cheap|inexpensive|(?:less than|under) £?20|{_price(_LOW)}",
        "moderate|£20-25": rf"20 ?(?:-|to|and) ?£?25|{_price(_MID)}",
        "high|more than £30": rf"\bexpensive|(?:more than|over) £?30|{_price(_HIGH)}",
    },
    "customer rating": {
        "low|1 out of 5": _rating(_LOW, "(?:1|one)"),
        "average|3 out of 5": _rating(_MID, "(?:3|three)"),
        "high|5 out of 5": _rating(_HIGH, "(?:5|five)"),
    },
    "area": {"riverside": "river", "city centre": "city cent|cent(?:re|er) of"},
    "familyFriendly": {
        "no": rf"(?:\bnot|n't|\bnon|\bno\b){_GAP}[ -]{_CHILDREN}|adults?\b|{_CHILDREN} are not",
        "yes": _CHILDREN,
    },
}


def slot_errors(table: dict[str, str], output: str) -> dict[str, list[str]]:
    """The fields that are `dropped`, `wrong` (another value is stated) and `added`."""
    errors: dict[str, list[str]] = {"dropped": [], "wrong": [], "added": []}
    text = output.lower()
    for field in ("name", "near"):
        if field in table:
            errors["dropped"] += [field] * (table[field].lower() not in text)
            text = text.replace(table[field].lower(), "_")
    for field, classes in _STATED.items():
        stated = [values for values, pattern in classes.items() if re.search(pattern, text)]
        if field == "familyFriendly":
            stated = stated[:1]  # a denial has the word too
        if field == "eatType" and (table.get(field) != "restaurant" or stated[1:]):
            stated = [value for value in stated if value != "restaurant"]  # any of them is one
        if field not in table:
            errors["added"] += [field] * bool(stated)
        elif any(table[field] not in values.split("|") for values in stated):
            errors["wrong"].append(field)
        elif not stated:
            errors["dropped"].append(field)
    return errors


def ungrounded(table: dict[str, str], output: str) -> list[str]:
    """Digits, and capitalised words in mid-sentence, that the record does not spell out."""
    record = " ".join([*table, *table.values()]).lower()
    known = set(re.findall(r"\d+|[^\W\d_]+", record))
    found = re.findall(r"\d+|(?<=[\w,] )[A-Z][^\W\d_]*", output)
    return [item for item in found if item.lower() not in known]
