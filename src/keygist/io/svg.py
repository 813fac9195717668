"""What the pictures share. Labels stay text, so the viewer's own fonts draw any script."""

from unicodedata import east_asian_width
from xml.etree.ElementTree import Element, SubElement, tostring

FONT = 13  # pixels
_FONTS = "system-ui, 'PingFang SC', 'Microsoft YaHei', 'Noto Sans CJK SC', sans-serif"
_LONGEST_LABEL = 24


def new_picture() -> Element:
    picture = Element("svg", {"xmlns": "http://www.w3.org/2000/svg", "font-family": _FONTS})
    add(picture, "rect", width="100%", height="100%", fill="white")
    return picture


def finished(picture: Element, width: int, height: int) -> str:
    picture.attrib |= {"width": str(width), "height": str(height), "font-size": str(FONT)}
    return tostring(picture, encoding="unicode") + "\n"


def add(parent: Element, tag: str, text: str | None = None, /, **attributes: object) -> Element:
    child = SubElement(parent, tag, {k.replace("_", "-"): str(v) for k, v in attributes.items()})
    child.text = text
    return child


def printable(text: str) -> str:
    """XML cannot hold control characters, even escaped."""
    return "".join(char if char.isprintable() else " " for char in text)


def label(text: str) -> str:
    return printable(text if len(text) <= _LONGEST_LABEL else text[: _LONGEST_LABEL - 1] + "…")


def label_width(text: str) -> int:
    """In pixels, roughly."""
    return sum(FONT if east_asian_width(char) in "WF" else 8 for char in label(text))
