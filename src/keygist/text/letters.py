"""The frame of a letter or a post, hidden in place so that offsets still fit the original text."""

import re

_OPENING = re.compile(
    r"""(?:\s*+(?:
      (?i:from|to|cc|bcc|sent|date):[^\n]{0,120}(?<![.!?])(?=\n)|(?i:subject):
    | (?:发件人|收件人|抄送|发送时间|日期)[:：][^\n。]{0,60}(?=\n)|主题[:：]
    | (?i:dear|hi|hello|hey|good\ (?:morning|afternoon))(?:\ [\w.'-]+){0,4}[,:!](?=\s*\n)
    | (?:Dear|Hi|Hello|Hey)(?:\ [A-Z][\w.'-]*){1,3},|(?:Hi|Hello)\ (?:all|team|everyone)[,!]
    | (?i:(?:to|attention:?)\ all(?:\ \w+){1,3})[:!]?(?=\s*\n)
    | (?:Posted|Published|Updated)\ (?:by|on|at|\d)[^\n]{0,80}(?<![.!?])(?=\n)
    | By(?:\ (?:[A-Z][\w.'-]*,?|and)){2,6}(?=\s*\n)
    | (?:Home|首页)(?:\ ?[>›»/][^\n>›»/]{1,40}){1,6}(?=\n)
    | (?:尊敬的|亲爱的|各位)\w{1,12}[:：]|各\w{2,8}[:：](?=\s*\n)
    | (?:[老小]\w|\w{1,3}(?:总|姐|哥|老师|经理|主任|先生|女士))[,，:：](?=\s*\n)
    | \w{0,8}[,，]?(?:(?:您|大家|各位)好[:：!！,，]|你好[:：!！])|(?:客服)?你好[,，]
    ))++""",
    re.VERBOSE,
)
_CLOSING = re.compile(
    r"\n\s*(?:(?i:(?:best|kind|warm) (?:regards|wishes)|best|regards|cheers|(?:yours )?sincerely"
    r"|(?:many )?thanks|thank you|此致|祝好|顺颂商祺)[,，!！]?[ \r]*\n"
    r"(?:[^\n.。]{0,60}(?:\n|\Z)){1,5}|(?<=[.!?]\n\n)[A-Z][a-z]{1,12}\s{0,4})\Z"
)
# A sentence of mere courtesy, or a courteous way into one.
_COURTESY = re.compile(
    r"""(?:^|[\n。！？]|[.!?]\ )(?P<said>(?:
      (?:Thanks|Thank\ you|Sorry|Apologies|We\ apologi[sz]e)(?:\ all|\ again|\ so\ much)?
      \ for\ [^\n,;:.!?]{1,50}[.!]
    | (?:I\ h|H)ope\ (?:you(?:\ are|['’]re|\ had|\ have)|this\ (?:e-?mail\ )?finds|all\ is\ well)
      [^\n,;:.!?]{0,30}[.!]
    | (?:Please\ l|L)et\ (?:me|us)\ know\ if\ you\ (?:need|have)\ any[\w\ ]{0,20}\.
    | Welcome\ back(?:\ to\ (?:the|my|our)\ blog)?[.!]
    | (?:Please\ (?:be\ advised|note)|Notice\ is\ hereby\ given
      | (?:This\ is\ a|Just\ a|A)\ (?:quick\ |friendly\ )?reminder
      | (?:We|I)\ (?:regret|wanted|wish|would\ like|(?:am|are)\ (?:pleased|sorry|writing))
        \ to\ (?:inform\ you|tell\ you|let\ you\ know)
      )\ that(?=\ )
    | (?:感谢|谢谢)(?:您|你|大家|各位|每一?位|老师)[^\n，,。！]{0,16}[。！]
    | (?:给您带来的?不便[，,]|由此带来的?不便[，,])?敬请谅解[。！]|期待您的\w{2,4}[。！]
    | 好久不见[，,。！](?:最近\w{2,4}？)?|好久没更新了[。！，]|(?:不好意思|抱歉)[，,]?回复晚了[。，]
    | (?:我们)?很(?:高兴|遗憾)地?通知您[，,：]|告诉大家一个好消息[，,：]|提醒一下[，,]
    )\ ?)""",
    re.VERBOSE,
)
_FIRST_LETTER = re.compile(r"^[a-z](?=[a-z]*\b)")  # of a word that now opens a sentence
_HEAD, _TAIL = 1500, 400  # characters in which courtesies are looked for, and a closing


def hide_frame(text: str) -> str:
    """Headers, a greeting, courtesies and a sign-off become blank lines, unless they are all."""
    opening = _OPENING.match(text)
    closing = _CLOSING.search(text, max(0, len(text) - _TAIL))
    start, end = opening.end() if opening else 0, closing.start() if closing else len(text)
    bare = "\n" * start + text[start:end] + "\n" * (len(text) - end)
    head, rest, position = bare[:_HEAD], bare[_HEAD:], 0
    while found := _COURTESY.search(head, position):
        first, last = found.span("said")
        after = _FIRST_LETTER.sub(lambda letter: letter[0].upper(), head[last:])
        head, position = head[:first] + "\n" * (last - first) + after, last - 1
    return next((each for each in (head + rest, bare) if any(map(str.isalnum, each))), text)
