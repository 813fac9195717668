"""Markdown's markup, hidden in place so that offsets still fit the original text."""

import re
from collections.abc import Iterator

from keygist.text.sentences import Span

HIDDEN = "\u2063"  # an invisible separator: `fold` reads it as a space, and output drops it

_BLOCKS = re.compile(
    r"\A---\r?\n(?=[\w-]+:)(?s:.{0,10000}?)\n---(?=\r?\n|\Z)"  # front matter
    r"|^ {0,8}(`{3,}+|~{3,}+)[\w +#-]{0,40}\r?$(?s:.*?)(?:^ {0,8}\1[ \t\r]*$|\Z)"
    r"|<!--(?s:.{0,2000}?)-->",
    re.MULTILINE,
)
_TARGET = r"\((?:[^()\s]|\([^()\s]{0,200}\)){1,2000}+(?: \"[^\"\n]{0,200}\")?\)"
# Each pattern's last group, if it has one, is the part that a reader sees.
_INLINE = [
    (hint, re.compile(pattern))
    for hint, pattern in [
        ("\x1b", r"\x1b\[[0-9;]{0,30}m"),  # a terminal's colours
        ("![", rf"!\[[^\[\]\n]{{0,500}}\]{_TARGET}"),
        ("](", rf"\[([^\[\]]{{1,500}})\]{_TARGET}"),
        ("`", r"`(?<!``)([^`\s][^`\n]{0,200}+)(?<=\S)`(?![`a-z])"),
        ("**", r"\*\*(?<![*a-zA-Z0-9]\*\*)([^*\s][^*]{0,500}+)(?<=\S)\*\*(?![a-zA-Z0-9])"),
        ("*", r"\*(?<![*\w]\*)([^\W\d][^*\n]{0,200}+)(?<=\S)\*(?![*\w])"),
        ("_", r"_(?<!\w_)([^\W_][^_\n]{0,200}+)(?<=\S)_(?!\w)"),
        ("<", r"</?(?:br|img|div|span|sup|sub|em|strong|details|center)\b[^<>\n]{0,500}>"),
    ]
]
_PIECE = re.compile(f"[^\\s{HIDDEN}]+(?: [^\\s{HIDDEN}]+)*")


def hide_markup(text: str) -> str:
    """Code blocks and front matter become blank lines; links and emphasis keep their words."""
    if "```" in text or "~~~" in text or "<!--" in text or text.startswith("---"):
        text = _BLOCKS.sub(_blank, text)
    for hint, pattern in _INLINE:
        if hint in text:
            text = pattern.sub(_hide, text)
    return text


def visible_pieces(text: str, start: int, end: int) -> Iterator[Span]:
    """The stretches between hidden markup, line breaks and runs of white space."""
    return (match.span() for match in _PIECE.finditer(text, start, end))


def as_one_line(text: str) -> str:
    """Without hidden markup, and with single spaces."""
    return " ".join(text.replace(HIDDEN, "").split())


def _blank(match: re.Match[str]) -> str:
    return ("\n" if "\n" in match[0] else HIDDEN) * len(match[0])


def _hide(match: re.Match[str]) -> str:
    if not match.lastindex:
        return HIDDEN * len(match[0])
    start, end = match.span(match.lastindex)
    return HIDDEN * (start - match.start()) + match[match.lastindex] + HIDDEN * (match.end() - end)
