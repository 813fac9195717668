"""A checkpoint's tokenizers, in the form that runs without transformers."""

import re
from importlib import import_module
from typing import Any

from tokenizers import Tokenizer, decoders, models, normalizers, pre_tokenizers, processors

from keygist.errors import KeygistError

_MARKER = re.compile(r"▁?<(?:extra_id|unk|mask)_\d+>|\[unused\d+\]")
_UNREACHABLE = -1e4  # the score of a piece that only the other language has


def standalone(tokenizer: Any) -> tuple[Tokenizer, Tokenizer]:
    """For the source, and for the output."""
    if hasattr(tokenizer, "spm_source"):
        written = tokenizer.target_encoder if tokenizer.separate_vocabs else tokenizer.encoder
        return (
            _marian(tokenizer, tokenizer.spm_source, tokenizer.encoder),
            _marian(tokenizer, tokenizer.spm_target, written),
        )
    if not hasattr(tokenizer, "backend_tokenizer"):
        raise KeygistError(f"a {type(tokenizer).__name__} cannot be converted to a tokenizer.json")
    backend = tokenizer.backend_tokenizer
    backend.no_truncation()
    backend.no_padding()
    return backend, backend


def markers(tokenizer: Tokenizer, width: int) -> list[int]:
    """Of the ids below `width`, those that stand for no text."""
    special = {id for id, token in tokenizer.get_added_tokens_decoder().items() if token.special}
    pieces = enumerate(map(tokenizer.id_to_token, range(width)))
    return [id for id, piece in pieces if id in special or not piece or _MARKER.fullmatch(piece)]


def _marian(original: Any, processor: Any, ids: dict[str, int]) -> Tokenizer:
    """Marian numbers SentencePiece's pieces in a file of its own."""
    schema = import_module("sentencepiece.sentencepiece_model_pb2")
    proto = schema.ModelProto.FromString(processor.serialized_model_proto())
    scores = {piece.piece: piece.score for piece in proto.pieces}
    pieces = [
        (piece, scores.get(piece, _UNREACHABLE)) for piece in sorted(ids, key=ids.__getitem__)
    ]
    tokenizer = Tokenizer(models.Unigram(pieces, ids[original.unk_token]))
    if table := proto.normalizer_spec.precompiled_charsmap:
        tokenizer.normalizer = normalizers.Precompiled(table)
    words = [pre_tokenizers.WhitespaceSplit(), pre_tokenizers.Metaspace()]
    tokenizer.pre_tokenizer, tokenizer.decoder = (
        pre_tokenizers.Sequence(words),
        decoders.Metaspace(),
    )
    end = original.eos_token
    tokenizer.post_processor = processors.TemplateProcessing(f"$A {end}", None, [(end, ids[end])])
    tokenizer.add_special_tokens(original.all_special_tokens)
    return tokenizer
