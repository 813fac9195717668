"""An explanation as an SVG picture."""

from collections.abc import Sequence
from xml.etree.ElementTree import Element

from keygist.explanation import Explanation
from keygist.io.svg import FONT, add, finished, label, label_width, new_picture, printable
from keygist.text.script import is_han

_CELL, _GAP, _TOP = 18, 24, 64  # pixels
_FAINTEST = 0.005

Columns = Sequence[tuple[str, Sequence[float]]]  # a label, and a weight for each source token


def heat_map(explanation: Explanation) -> str:
    """The source runs down the page; each panel has a column for each output token."""
    source, tokens = [label(token.text) for token in explanation.source], explanation.tokens
    marks = {"gate": explanation.gate, "keyword": explanation.keywords}
    panels: list[tuple[str, str, Columns]] = [
        ("", "#2e7d32", [(name, weights) for name, weights in marks.items() if weights]),
        ("attention", "#1565c0", list(zip(tokens, explanation.attention, strict=True))),
        ("copy", "#c62828", list(zip(tokens, explanation.copy or (), strict=False))),
    ]
    top = _TOP + max(
        label_width(text) for _, _, columns in panels for text, _ in [*columns, ("", ())]
    )
    left = _GAP + max(map(label_width, source))
    picture = new_picture()
    add(picture, "text", printable(explanation.output), x=12, y=24, font_size=16)
    for row, text in enumerate(source):
        add(picture, "text", text, x=left - 6, y=top + (row + 0.75) * _CELL, text_anchor="end")
    for title, colour, columns in panels:
        if columns:
            add(picture, "text", title, x=left, y=_TOP - 14, fill=colour, font_weight="bold")
            _panel(add(picture, "g", transform=f"translate({left} {top})"), colour, columns, source)
            left += max(len(columns) * _CELL, label_width(title)) + _GAP
    size = (
        max(left, 40 + sum(map(label_width, explanation.output)) * 16 // FONT),
        top + len(source) * _CELL + _GAP,
    )
    return finished(picture, *size)


def _panel(panel: Element, colour: str, columns: Columns, source: list[str]) -> None:
    add(panel, "rect", width=len(columns) * _CELL, height=len(source) * _CELL, fill="#f4f4f4")
    for column, (name, weights) in enumerate(columns):
        x, text = column * _CELL, label(name)
        _heading(panel, text, x + _CELL // 2)
        for row, weight in enumerate(weights):
            if weight >= _FAINTEST:
                shape = {"x": x, "y": row * _CELL, "width": _CELL - 1, "height": _CELL - 1}
                cell = add(panel, "rect", None, fill=colour, fill_opacity=weight, **shape)
                add(cell, "title", f"{text}, {source[row]}: {weight:.2f}")


def _heading(panel: Element, text: str, x: int) -> None:
    """Chinese stands upright, a character a line; other words are turned."""
    if all(map(is_han, text)):
        lines = " ".join(str(-5 - FONT * up) for up in reversed(range(len(text))))
        add(panel, "text", text, x=f"{x - FONT // 2} " * len(text), y=lines)
    else:
        add(panel, "text", text, transform=f"translate({x + 4} -4) rotate(-90)")
