"""An entity for each mention."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any, NamedTuple, cast, overload

import numpy as np

from keygist.errors import KeygistError
from keygist.features.batch import Arrays
from keygist.features.finding import find_mentions
from keygist.features.knowledge import Ints
from keygist.features.linked import link_in_turn, mention_order
from keygist.features.mentions import MentionReader, stack_mentions
from keygist.io.fields import located, source_document
from keygist.io.mentions import given_mentions
from keygist.io.rows import Row
from keygist.jobs.batching import Document, call, chunks, own_model
from keygist.jobs.options import Options, make_options
from keygist.result import Link, Result
from keygist.runtime.scoring_model import ScoringModel
from keygist.text.mentions import Mention

_CHUNK = (128, 1_000_000)  # rows and characters


@overload
def link(documents: Document, **options: Any) -> Result: ...
@overload
def link(documents: Iterable[Document], **options: Any) -> list[Result]: ...
def link(documents: Document | Iterable[Document], **options: Any) -> Result | list[Result]:
    """Link a row's `mentions`, or the names found in a string; or those of each of many.

    `model` is a `dca` model, which holds its knowledge base.
    """
    return call(results, documents, make_options("link", options))


class _Text(NamedTuple):
    id: Any
    size: int
    reader: MentionReader
    mentions: list[Mention]


def results(rows: Iterable[Row], options: Options) -> Iterator[Result]:
    model = cast(ScoringModel, own_model("link", options))

    def read(row: Row) -> _Text | Result:
        def text_of(fields: Mapping[str, Any]) -> _Text:
            text = source_document(fields).text
            mentions, reader = given_mentions(fields, text), MentionReader(text, model.vocabulary)
            return _Text(
                row.id,
                len(text),
                reader,
                [*(find_mentions(reader) if mentions is None else mentions)],
            )

        try:
            return located(row, text_of)
        except KeygistError as error:
            return Result(row.id, error=str(error))

    for chunk in chunks(map(read, rows), *_CHUNK, lambda item: getattr(item, "size", 0)):
        links = _links([item for item in chunk if isinstance(item, _Text)], model)
        for item in chunk:
            own = [*islice(links, len(item.mentions))] if isinstance(item, _Text) else []
            yield item if isinstance(item, Result) else Result(item.id, own)


def _links(texts: Sequence[_Text], model: ScoringModel) -> Iterator[Link]:
    """For all their mentions, in the order given."""
    settings, base = model.blueprint.config.network, model.vocabulary.base
    assert base
    every = [[(t.reader, m, t.reader.candidates(m)) for m in t.mentions] for t in texts]
    linkable: list[tuple[MentionReader, Mention, dict[str, float]]] = []
    orders = []
    for items in every:
        own = [item for item in items if item[2]]
        starts, sizes = [item[1].start for item in own], [len(item[2]) for item in own]
        orders.append(len(linkable) + mention_order(starts, sizes, settings.order))
        linkable += own

    def read(numbers: Ints) -> Arrays:
        chosen = (linkable[number] for number in numbers.tolist())
        return stack_mentions([reader.arrays(*rest) for reader, *rest in chosen])

    def choose(_: Ints, arrays: Arrays) -> Ints:
        return np.asarray(model.score(arrays)["candidate"].argmax(1))

    picks = iter(link_in_turn(orders, read, choose, base, settings).tolist() if linkable else [])
    for items in every:
        for _, mention, candidates in items:
            yield Link(
                mention.start, mention.end, [*candidates][next(picks)] if candidates else None
            )
