"""An explanation as an SVG picture. Labels stay text, so the viewer's own fonts draw any script."""

from collections.abc import Sequence
from unicodedata import east_asian_width
from xml.etree.ElementTree import Element, SubElement, tostring

from keygist.explanation import Explanation
from keygist.text.script import is_han

_FONT, _CELL, _GAP, _TOP = 13, 18, 24, 64  # pixels
_FONTS = "system-ui, 'PingFang SC', 'Microsoft YaHei', 'Noto Sans CJK SC', sans-serif"
_FAINTEST = 0.005
_LONGEST_LABEL = 24

Columns = Sequence[tuple[str, Sequence[float]]]  # a label, and a weight for each source token


def heat_map(explanation: Explanation) -> str:
    """The source runs down the page; each panel has a column for each output token."""
    source, tokens = [_label(token.text) for token in explanation.source], explanation.tokens
    marks = {"gate": explanation.gate, "keyword": explanation.keywords}
    panels: list[tuple[str, str, Columns]] = [
        ("", "#2e7d32", [(name, weights) for name, weights in marks.items() if weights]),
        ("attention", "#1565c0", list(zip(tokens, explanation.attention, strict=True))),
        ("copy", "#c62828", list(zip(tokens, explanation.copy or (), strict=False))),
    ]
    top = _TOP + max(_width(label) for _, _, columns in panels for label, _ in [*columns, ("", ())])
    left = _GAP + max(map(_width, source))
    picture = Element("svg", {"xmlns": "http://www.w3.org/2000/svg", "font-family": _FONTS})
    _add(picture, "rect", width="100%", height="100%", fill="white")
    _add(picture, "text", _printable(explanation.output), x=12, y=24, font_size=16)
    for row, label in enumerate(source):
        _add(picture, "text", label, x=left - 6, y=top + (row + 0.75) * _CELL, text_anchor="end")
    for title, colour, columns in panels:
        if columns:
            _add(picture, "text", title, x=left, y=_TOP - 14, fill=colour, font_weight="bold")
            _panel(
                _add(picture, "g", transform=f"translate({left} {top})"), colour, columns, source
            )
            left += max(len(columns) * _CELL, _width(title)) + _GAP
    size = (
        max(left, 40 + sum(map(_width, explanation.output)) * 16 // _FONT),
        top + len(source) * _CELL + _GAP,
    )
    picture.attrib |= {"width": str(size[0]), "height": str(size[1]), "font-size": str(_FONT)}
    return tostring(picture, encoding="unicode") + "\n"


def _panel(panel: Element, colour: str, columns: Columns, source: list[str]) -> None:
    _add(panel, "rect", width=len(columns) * _CELL, height=len(source) * _CELL, fill="#f4f4f4")
    for column, (name, weights) in enumerate(columns):
        x, label = column * _CELL, _label(name)
        _heading(panel, label, x + _CELL // 2)
        for row, weight in enumerate(weights):
            if weight >= _FAINTEST:
                shape = {"x": x, "y": row * _CELL, "width": _CELL - 1, "height": _CELL - 1}
                cell = _add(panel, "rect", None, fill=colour, fill_opacity=weight, **shape)
                _add(cell, "title", f"{label}, {source[row]}: {weight:.2f}")


def _heading(panel: Element, label: str, x: int) -> None:
    """Chinese stands upright, a character a line; other words are turned."""
    if all(map(is_han, label)):
        lines = " ".join(str(-5 - _FONT * up) for up in reversed(range(len(label))))
        _add(panel, "text", label, x=f"{x - _FONT // 2} " * len(label), y=lines)
    else:
        _add(panel, "text", label, transform=f"translate({x + 4} -4) rotate(-90)")


def _add(parent: Element, tag: str, text: str | None = None, /, **attributes: object) -> Element:
    child = SubElement(parent, tag, {k.replace("_", "-"): str(v) for k, v in attributes.items()})
    child.text = text
    return child


def _printable(text: str) -> str:
    """XML cannot hold control characters, even escaped."""
    return "".join(char if char.isprintable() else " " for char in text)


def _label(text: str) -> str:
    return _printable(text if len(text) <= _LONGEST_LABEL else text[: _LONGEST_LABEL - 1] + "…")


def _width(text: str) -> int:
    """In pixels, roughly."""
    return sum(_FONT if east_asian_width(char) in "WF" else 8 for char in _label(text))
