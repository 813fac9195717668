"""A knowledge base from its rows, and vectors for its entities and words."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

import numpy as np
import torch
from torch.nn import functional

from keygist.config import NetworkSettings
from keygist.errors import KeygistError
from keygist.features.batch import Arrays
from keygist.features.knowledge import FIRST_ENTITY, TYPES, KnowledgeBase
from keygist.features.mentions import title_of
from keygist.features.vocabulary import UNKNOWN, Vocabulary
from keygist.io.mentions import Entity
from keygist.text.script import fold
from keygist.training.statistics import latent_axes, read_vectors

_DESCRIPTION = 24  # words, with the title's


def ranked_entities(entities: Iterable[Entity]) -> list[Entity]:
    """In id order, with blanks for the first ids. Without a count, its links make one popular."""
    listed = list(entities)
    incoming = Counter(chain.from_iterable(set(entity.links) for entity in listed))
    counted = (
        e._replace(popularity=incoming[e.name]) if e.popularity is None else e for e in listed
    )
    ranked = sorted(counted, key=lambda entity: (-(entity.popularity or 0), entity.name))
    return [Entity("")] * FIRST_ENTITY + ranked


def build_base(entities: Sequence[Entity]) -> KnowledgeBase:
    """Links to entities that are not listed are passed over."""
    ids = {entity.name: index for index, entity in enumerate(entities) if entity.name}
    sources: list[list[int]] = [[] for _ in entities]
    aliases: dict[str, list[int]] = defaultdict(list)
    for name, index in ids.items():
        for target in {ids.get(link, index) for link in entities[index].links} - {index}:
            sources[target].append(index)
        title, others = title_of(name), map(title_of, entities[index].aliases)
        for key in dict.fromkeys(filter(None, (title.key, title.bare, *(t.key for t in others)))):
            aliases[key].append(index)
    commonest = Counter(entity.type for entity in entities if entity.type).most_common(TYPES - 1)
    types = {name: index for index, (name, _) in enumerate([("", 0), *commonest])}
    return KnowledgeBase(
        names=[entity.name for entity in entities],
        types=[types.get(entity.type or "", 0) for entity in entities],
        popularity=[entity.popularity or 0 for entity in entities],
        incoming=list(map(len, sources)),
        sources=list(chain(*sources)),
        aliases=dict(aliases),
        type_names=list(types),
    )


def described(entities: Sequence[Entity], vocabulary: Vocabulary) -> Iterator[list[int]]:
    """Each entity's first words, padded with 0."""
    for entity in entities:
        words = title_of(f"{entity.name} {entity.description[: 20 * _DESCRIPTION]}").words
        yield ([vocabulary.ids.get(word, UNKNOWN) for word in words] + [0] * _DESCRIPTION)[
            :_DESCRIPTION
        ]


def vectors(
    entities: Sequence[Entity], vocabulary: Vocabulary, settings: NetworkSettings
) -> Arrays:
    """Unit vectors: the user's own, or else from the links and the words that entities share."""
    if settings.vectors:
        table = _own_vectors(entities, vocabulary, settings)
    else:
        table = _derived_vectors(entities, vocabulary, settings.embedding)
    unit = functional.normalize(table, dim=1).numpy()
    return {"entity_vectors": unit[: len(entities)], "word_vectors": unit[len(entities) :]}


def _own_vectors(
    entities: Sequence[Entity], vocabulary: Vocabulary, settings: NetworkSettings
) -> torch.Tensor:
    keys = [f"ENTITY/{entity.name.replace(' ', '_')}" for entity in entities]
    ids = {
        key: index for index, key in enumerate([*keys, *vocabulary.keys]) if index >= FIRST_ENTITY
    }
    table = read_vectors(
        settings, len(keys) + len(vocabulary), lambda key: ids.get(key) or ids.get(fold(key))
    )
    if not table[: len(keys)].any():
        raise KeygistError(f"{settings.vectors} names no entity of the base, as in {keys[-1]}")
    return torch.from_numpy(table)


def _derived_vectors(
    entities: Sequence[Entity], vocabulary: Vocabulary, width: int
) -> torch.Tensor:
    """A latent analysis of entities' neighbours and words. A word is the mean of its entities."""
    assert vocabulary.base
    size, base = len(entities), vocabulary.base
    own = np.arange(FIRST_ENTITY, size)
    links = np.column_stack(
        [np.repeat(np.arange(size), base.incoming), np.array(base.sources, np.int64)]
    )
    words = np.array(list(described(entities, vocabulary)))
    holders, places = np.nonzero(words > UNKNOWN)
    uses = np.column_stack([holders, size + words[holders, places]])
    cells = np.unique(np.vstack([np.column_stack([own, own]), links, links[:, ::-1], uses]), axis=0)
    weights = (np.bincount(cells[:, 1])[cells[:, 1]] + 10.0) ** -0.35
    table = torch.zeros(size + len(vocabulary), width)
    rows, axes = torch.from_numpy(own), latent_axes(cells, weights, (size, len(table)), width)[0]
    table[rows] = functional.normalize(axes[rows], dim=1)
    return table.index_add(0, torch.from_numpy(uses[:, 1]), table[uses[:, 0]])
