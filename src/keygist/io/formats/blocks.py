"""Headings and paragraphs, as the HTML and DOCX readers find them, to a row's fields."""

from collections.abc import Iterable
from typing import Any, NamedTuple


class Block(NamedTuple):
    text: str
    is_heading: bool = False


def block_fields(blocks: Iterable[Block], title: str = "") -> dict[str, Any]:
    sections: list[tuple[str, list[str]]] = [("", [])]
    for text, is_heading in blocks:
        if text := text.strip():
            if is_heading:
                sections.append((text, []))
            else:
                sections[-1][1].append(text)
    headings = [heading for heading, _ in sections[1:]]
    if headings and not sections[0][1]:
        title = title or headings[0]
    filled = [{"heading": h, "text": "\n\n".join(texts)} for h, texts in sections if texts]
    if len(filled) > 1:
        return {"title": title, "sections": filled}
    # With no headings marked as such, numbered ones may still be found in the text.
    return {"title": title, "text": filled[0]["text"] if filled else "\n\n".join(headings)}
