"""Headings in plain text and Markdown, and what a heading says of its section."""

import re
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from keygist.text.markup import HIDDEN
from keygist.text.script import HAN, fold


class Role(IntEnum):
    OTHER = 0
    ABSTRACT = 1
    CONCLUSION = 2
    RELATED = 3
    INTRODUCTION = 4
    RESULTS = 5
    DISCUSSION = 6
    METHODS = 7
    BACK_MATTER = 8  # also a table of contents: nothing in it belongs in a summary


class Heading(NamedTuple):
    start: int  # of its line
    end: int
    text: str


_ZH_NUMBER = "[一二三四五六七八九十百零〇]{1,4}"
_NUMBER = (
    rf"第(?:{_ZH_NUMBER}|\d{{1,3}})(?:[章节節篇]|部分)[ :：、　]*"
    rf"|{_ZH_NUMBER}[、.．] *|[(（]{_ZH_NUMBER}[)）] *"
    rf"|\d{{1,2}}(?:\.\d{{1,2}}){{0,3}}(?:[.)]? +|[、．.](?=[{HAN}]))|[IVX]{{1,4}}\. +"
    r"|(?i:chapter|section|part|appendix) (?:\d{1,3}|[IVX]{1,4}|[A-H])\b[.:]? *"
)
_NUMBERED = re.compile(f'(?:{_NUMBER})(?=[A-Z{HAN}“"《]|$)')
_LINK_LIST = (
    "(table of )?contents|see also|related (articles|stories|posts)"
    "|目录|(相关|推荐|延伸)(阅读|链接)"
)
_BACK_MATTER = re.compile(
    r"references?|bibliography|works cited|literature cited|reference list|(foot|end)notes"
    r"|acknowledge?ments?|further reading|external links|author contributions|about the authors?"
    r"|(competing|conflicts? of) interests?|(主要)?参考(文献|资料|书目|链接)|致谢|注释|作者简介"
    f"|免责声明|版权声明|{_LINK_LIST}"
)
_CUES = {
    Role.ABSTRACT: "abstract|executive summary|overview|key (points|findings)|摘要|提要|概要|概述",
    Role.CONCLUSION: "conclu|summary|future work|结论|结语|结束语|总结|小结|展望",
    Role.RELATED: "related work|(previous|prior) work|literature|相关工作|文献综述|研究现状",
    Role.INTRODUCTION: "introduction|background|motivation|引言|前言|绪论|导言|背景|简介",
    Role.RESULTS: "results?|findings|evaluation|experiments?\\b|结果|实验|成效",
    Role.DISCUSSION: "discussions?|讨论",
    Role.METHODS: "method|materials|procedure|study design|方法|材料",
}
_ROLES = [(role, re.compile(cues)) for role, cues in _CUES.items()]
_BARE = re.compile(
    r"abstract|introduction|background|(materials and )?methods?|results( and discussion)?"
    r"|discussion|conclusions?|summary|摘要|引言|前言|绪论|方法|结果|讨论|结论|结语|总结"
)
_LINE = re.compile(r"[^\r\n]+")
_HASHES = re.compile(r"#{1,6}[ \t]+(?=\S)")
_UNDERLINE = re.compile(r"(?:\r\n|\n|\r)(?:={3,}|-{3,})[ \t]*(?![^\r\n])")
_CLAUSE_END = re.compile(r"[。；;]|[.,，、:：]$")
_STOP = tuple(".!?。！？:：\"”')）")
_LONGEST = {"hashes": 200, "plain": 80}


@lru_cache(maxsize=1024)
def role_of(heading: str) -> Role:
    name = _name(heading)
    if _BACK_MATTER.fullmatch(name):
        return Role.BACK_MATTER
    return next((role for role, cues in _ROLES if cues.search(name)), Role.OTHER)


def opens_link_list(heading: str) -> bool:
    """Such a list may stand before or inside the body, with no heading to close it."""
    return re.fullmatch(_LINK_LIST, _name(heading)) is not None


def find_headings(text: str) -> list[Heading]:
    """Markdown headings; numbered ones (2.1, 一、, 第二章); and the usual names on a line alone."""
    lines = [
        (match.span(), line)
        for match in _LINE.finditer(text)
        if (line := match[0].strip().strip(HIDDEN))
    ]
    numbers = [_number_shape(line) for _, line in lines]
    headings: list[Heading] = []
    for index, ((start, end), line) in enumerate(lines):
        if len(line) <= _LONGEST["hashes"] and (hashes := _HASHES.match(line)):
            headings.append(Heading(start, end, line[hashes.end() :].rstrip("# ")))
        elif len(line) > _LONGEST["plain"] or index + 1 == len(lines):
            continue
        elif (underline := _UNDERLINE.match(text, end)) and not line.endswith((".", "。")):
            headings.append(Heading(start, underline.end(), line))
        elif _BARE.fullmatch(name := _name(line)) or _BACK_MATTER.fullmatch(name):
            if not line[0].islower():  # else it is the end of a wrapped sentence
                headings.append(Heading(start, end, line))
        elif shape := numbers[index]:
            (_, before_end), before = lines[index - 1]
            after_break = not index or before.endswith(_STOP) or start - before_end > 2
            after_break |= text[before_end:start] == "\n\n"
            after_break |= bool(headings) and headings[-1].end == before_end
            in_list = shape in (numbers[index + 1], numbers[index - 1] if index else "")
            runs_on = lines[index + 1][1][0].islower()
            if after_break and not (in_list or runs_on or _CLAUSE_END.search(line)):
                headings.append(Heading(start, end, line))
    return headings


def _number_shape(line: str) -> str:
    """Equal for the items of one list: "2.1 " and "2.2 " both give "0.0 "."""
    match = _NUMBERED.match(line)
    return re.sub(rf"\d+|{_ZH_NUMBER}|[IVX]+", "0", match[0]) if match else ""


def _name(heading: str) -> str:
    number = _NUMBERED.match(heading)
    name = fold(heading[number.end() if number else 0 :]).strip(" :[]【】")
    return name if name.isascii() else name.replace(" ", "")
