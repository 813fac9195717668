"""The frame of a letter or a post, hidden in place so that offsets still fit the original text."""

import re

_OPENING = re.compile(
    r"""(?:\s*+(?:
      (?i:from|to|cc|bcc|sent|date):[^\n]{0,120}(?<![.!?])(?=\n)|(?i:subject):
    | (?:发件人|收件人|抄送|发送时间|日期)[:：][^\n。]{0,60}(?=\n)|主题[:：]
    | (?i:dear|hi|hello|hey|good\ (?:morning|afternoon))(?:\ [\w.'-]+){0,4}[,:!](?=\s*\n)
    | (?:Dear|Hi|Hello|Hey)(?:\ [A-Z][\w.'-]*){1,3},|(?:Hi|Hello)\ (?:all|team|everyone)[,!]
    | (?:Posted|Published|Updated)\ (?:by|on|at|\d)[^\n]{0,80}(?<![.!?])(?=\n)
    | By(?:\ (?:[A-Z][\w.'-]*,?|and)){2,6}(?=\s*\n)
    | (?:尊敬的|亲爱的|各位)\w{1,12}[:：]|各\w{2,8}[:：](?=\s*\n)
    | \w{0,8}[,，]?(?:您好|你好|大家好)[:：!！]
    ))++""",
    re.VERBOSE,
)
_CLOSING = re.compile(
    r"\n\s*(?i:(?:best|kind|warm) (?:regards|wishes)|best|regards|cheers|(?:yours )?sincerely"
    r"|(?:many )?thanks|thank you|此致|祝好|顺颂商祺)[,，!！]?[ \r]*\n"
    r"(?:[^\n.。]{0,60}(?:\n|\Z)){1,5}\Z"
)
_TAIL = 400  # characters in which a closing is looked for


def hide_frame(text: str) -> str:
    """Mail headers, a byline, a greeting and a sign-off become blank lines, unless they are all."""
    opening = _OPENING.match(text)
    closing = _CLOSING.search(text, max(0, len(text) - _TAIL))
    start, end = opening.end() if opening else 0, closing.start() if closing else len(text)
    if not any(map(str.isalnum, text[start:end])):
        return text
    return "\n" * start + text[start:end] + "\n" * (len(text) - end)
