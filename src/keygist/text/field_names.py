"""A field's name, however it is spelt: `birthDate`, `birth_date`, `Birth Date`."""

import re
from functools import lru_cache

from keygist.text.script import fold

_REPEAT = re.compile(r"#\d+")  # `award#2` is a second `award`
_BOUNDARY = re.compile(r"(?<=[a-z])(?=[A-Z])|[\W_]+")


@lru_cache(maxsize=1 << 12)
def field_words(name: str) -> str:
    """Folded, with spaces between its words."""
    return fold(_BOUNDARY.sub(" ", _REPEAT.sub("", name))).strip()


@lru_cache(maxsize=1 << 12)
def field_path(name: str) -> tuple[str, ...]:
    """A key for each level of a name such as `club.homeGround`; at least one."""
    keys = (field_words(part).replace(" ", "") for part in name.split("."))
    return tuple(filter(None, keys)) or (name,)
