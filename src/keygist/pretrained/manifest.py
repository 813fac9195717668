"""What a converted model's folder holds."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from keygist.config import Count

LAYOUT = 2  # raise it when the graphs change, and each model is converted again
MANIFEST, TENSORS = "manifest.json", "weights.bin"
SOURCE_TOKENIZER, TARGET_TOKENIZER = "source-tokenizer.json", "target-tokenizer.json"

Precision = Literal["int8", "float32"]


class Generation(Struct, frozen=True, kw_only=True):
    """The model's own settings, by transformers' names. Lengths count the decoder's start token."""

    decoder_start_token_id: int
    eos_token_id: list[int]
    forced_bos_token_id: int | None = None
    forced_eos_token_id: int | list[int] | None = None
    prefix: str = ""
    num_beams: Count = 1
    min_length: int = 0
    max_length: Annotated[int, Meta(ge=2)] = 256
    length_penalty: float = 1.0
    early_stopping: bool | Literal["never"] = False
    no_repeat_ngram_size: int = 0
    repetition_penalty: Annotated[float, Meta(gt=0)] = 1.0
    bad_words_ids: list[list[int]] = []
    suppress_tokens: list[int] = []

    @property
    def prompt(self) -> list[int]:
        """What every output starts with."""
        forced = self.forced_bos_token_id
        return [self.decoder_start_token_id, *([] if forced is None else [forced])]


class Manifest(Struct, frozen=True, kw_only=True):
    origin: str  # the name or the folder
    stamp: str  # of a folder's files, so that a model trained again is converted again
    family: str
    window: int  # source tokens
    positions: int  # the most tokens that the decoder can hold
    readable: int  # ids; a tokenizer may have more than its model
    writable: int
    markers: list[int]  # tokens that are no text: padding, the unknown token, sentinels
    generation: Generation
