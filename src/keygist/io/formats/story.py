"""CNN/DailyMail's `.story` files: an article, then each of its highlights after `@highlight`."""

import re

_HIGHLIGHT = re.compile(r"^@highlight[ \t\r]*$", re.MULTILINE)
_ENDS = (".", "!", "?", "'", '"', "’", "”", ")", "`")


def story_fields(story: str) -> dict[str, str]:
    """The summary has a highlight a line, ended with a full stop as in See et al. 2017."""
    text, *highlights = _HIGHLIGHT.split(story)
    lines = filter(None, (" ".join(highlight.split()) for highlight in highlights))
    summary = "\n".join(line if line.endswith(_ENDS) else f"{line}." for line in lines)
    return {"text": text.rstrip()} | ({"summary": summary} if summary else {})
