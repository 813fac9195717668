"""A pretrained model's tokens, to and from text."""

import re
from collections.abc import Sequence
from pathlib import Path

from tokenizers import Tokenizer, decoders

from keygist.pretrained.manifest import SOURCE_TOKENIZER, TARGET_TOKENIZER, Manifest
from keygist.runtime.folder import reading
from keygist.text.script import HAN

_WIDE = f"[{HAN}\u3000-\u303f\uff00-\uffef]"
_BEFORE_MARK = re.compile(r" (?=[.,!?;:](?: |$))")  # models learn `it ended .` from their corpora
# WordPiece forgets where the spaces were.
_INVENTED_SPACE = re.compile(
    rf"(?<={_WIDE}) | (?={_WIDE})|(?<=\d) (?=[.,:/%](?: \d|$)|%)|(?<=\d [.,:/]) (?=\d)"
    r"| (?=['-](?: |$))|(?<= ['-]) "
)
_LINE_BREAK = "<n>"  # Pegasus's


class Pieces:
    def __init__(self, folder: Path, manifest: Manifest) -> None:
        self._manifest, self._markers = manifest, frozenset(manifest.markers)
        self._source = self._target = _read(folder / SOURCE_TOKENIZER)
        if (folder / TARGET_TOKENIZER).exists():
            self._target = _read(folder / TARGET_TOKENIZER)
        self._forgets_spaces = isinstance(self._target.decoder, decoders.WordPiece)
        self.cased = self.written("A") != self.written("a")

    def placed(self, text: str, raw: bool) -> list[tuple[int, int]]:
        """The encoder's input, with the task prefix, and where each token ends in the text: at 0 or
        less if it is not of the text. Callers of `generate` add no bare space.
        """
        prefix = self._manifest.generation.prefix
        prefix = "" if raw and prefix.isspace() else prefix
        found = self._source.encode(prefix + text)
        pairs = zip(found.ids, found.offsets, strict=True)
        return [(id, end - len(prefix)) for id, (_, end) in pairs if id < self._manifest.readable]

    def written(self, text: str) -> list[int]:
        """As the decoder would write it, less any characters that it cannot."""
        ids = self._target.encode(text, add_special_tokens=False).ids
        return [id for id in ids if id < self._manifest.writable and id not in self._markers]

    def text(self, ids: Sequence[int], raw: bool = False) -> str:
        """One tidy line, unless `raw`."""
        text: str = self._target.decode(list(ids))
        if self._forgets_spaces:
            text = _INVENTED_SPACE.sub("", text)
        if raw:
            return text.strip()
        return _BEFORE_MARK.sub("", " ".join(text.replace(_LINE_BREAK, " ").split()))


def _read(path: Path) -> Tokenizer:
    with reading(path):
        tokenizer = Tokenizer.from_file(str(path))
    tokenizer.encode_special_tokens = True  # a `</s>` in a document is only text
    return tokenizer
