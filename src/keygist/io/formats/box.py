"""WikiBio's `.box` files: a record a line, as `name_1:ada<TAB>name_2:vale<TAB>image:<none>`."""

import re
from collections.abc import Iterable, Iterator

from keygist.io.rows import Row, make_row

_ITEM = re.compile(r"(.*?)(?:_\d+)?:(.*)", re.DOTALL)
_BRACKETS = dict(zip("-lrb- -rrb- -lsb- -rsb- -lcb- -rcb-".split(), "()[]{}", strict=True))


def box_rows(lines: Iterable[str], name: str) -> Iterator[Row]:
    for number, line in enumerate(lines, 1):
        place, items = f"{name}, row {number}", line.split("\t")
        matches = [_ITEM.fullmatch(item.strip()) for item in items if item.strip()]
        table: dict[str, list[str]] = {}
        for match in filter(None, matches):
            if match[2] != "<none>":
                table.setdefault(match[1], []).append(match[2])
        if not all(matches):
            yield Row(number, place, {}, "not a WikiBio record: each item is `field_1:word`")
        elif matches:
            values = {field: unescaped(" ".join(words)) for field, words in table.items()}
            yield make_row({"table": values}, number, place)


def unescaped(text: str) -> str:
    """With the corpus's `-lrb-` and the like turned back into brackets."""
    return " ".join(_BRACKETS.get(word, word) for word in text.split())
