"""Sentences that are about the page, not its subject: credits, prompts, captions, references."""

import re
from bisect import bisect_right
from collections.abc import Sequence

from keygist.text.sentences import Span

# Both are matched in folded text. The patterns are narrow: a story may well be about copyright.
_OPENING = re.compile(
    r"""[(\[【 ]*(?:
      ©|copyright\ (?:©|\(c\)|\d{4})|\[\d{1,3}\]\ ?\S|\||https?://\S+$|doi:
    | (?:fig\.?|figure|table|图|表)\ ?\d{1,3}(?:[.-]\d{1,2})?
      (?:\ ?[:|]|\.(?!\d)|\ (?=[^\x00-\x7f]))
    | [a-z'-]{2,20},\ [a-z]\.[^()]{0,120}\((?:19|20)\d\d[a-z]?\)\.
    | (?:please\ )?(?:click|tap)\ here|scroll\ down\ for
    | (?:subscribe|sign\ up)\ (?:to\ our|for\ our|now|today|here)|follow\ (?:us|@)
    | share\ (?:this\ (?:article|story|page|post)|on\ )|advertisement\W*$
    | (?:we|this\ (?:web)?site)\ uses?\ cookies|sent\ from\ my\ |to\ unsubscribe
    | (?:read\ more|related|photo|image|credit|source|key\ ?words|e-?mail|tel|disclaimer)s?\ ?:
    | (?:additional\ )?(?:reporting|editing|photo|photograph)\ by\ (?=[^.]{0,90}\W*$)
    | (?:责任编辑|责编|编辑|校对|审核|监制|作者|记者|来源|图片来源|文章来源|原标题|摄影|供图
       |关键词|免责声明|声明|中图分类号|基金项目|收稿日期|作者简介)\ ?[:|/】]
    | 本文(?:来源|转载?自|来自|首发|仅代表)
    | (?:请|欢迎)?(?:点击|扫码|长按|扫描)[^。]{0,12}(?:关注|查看|下载|原文|二维码|进入|链接)
    | 欢迎(?:关注|订阅|转发)|(?:更多|获取更多)精彩
    )""",
    re.VERBOSE,
)
_ANYWHERE = (
    "all rights reserved",
    "contributed to this report",
    "to our newsletter",
    "for our newsletter",
    "may not be published, broadcast",
    "版权所有",
    "不得转载",
    "禁止转载",
    "转载请注明",
    "不构成投资建议",
    "不代表本网",
    "不代表本站",
    "[j].",
    "[m].",
)


_DATELINE = re.compile(
    r"[^,。\n]{0,16}?(?:\d日(?:[电讯]|消息)|[报网社快]讯)(?![话视影])[ ,:]?"
    r"|[^()\n]{0,30}\((?:cnn|reuters|ap|afp)\)"
)
_BYLINE = re.compile(r"\((?:(?:记者|编辑)[^()\n]{0,20}|cnn|reuters|ap|afp)\)")


def find_datelines(folded: str) -> list[Span]:
    """Of a folded text: 新华社北京5月1日电, (记者 林禾), London (Reuters)."""
    opening = _DATELINE.match(folded)
    bylines = (match.span() for match in _BYLINE.finditer(folded))
    return [*([opening.span()] if opening else []), *bylines]


def find_boilerplate(folded: str, sentences: Sequence[Span]) -> set[int]:
    """The indices of those of `sentences` that are boilerplate."""
    found = {i for i, (start, end) in enumerate(sentences) if _OPENING.match(folded, start, end)}
    for cue in _ANYWHERE:
        position = -1
        while (position := folded.find(cue, position + 1)) >= 0:
            found.add(bisect_right(sentences, (position, len(folded))) - 1)
    return found - {-1}
