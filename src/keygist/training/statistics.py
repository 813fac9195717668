"""What counting alone tells of a word. It needs no labels, so it can draw on far more text."""

from array import array
from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from keygist.config import NetworkSettings, TextSettings
from keygist.errors import KeygistError
from keygist.features.tables import Floats, Ints
from keygist.features.vocabulary import SPECIALS, UNKNOWN, Vocabulary
from keygist.io.reader import Reader
from keygist.layers.tables import PROFILE
from keygist.text.script import fold
from keygist.text.stopwords import STOPWORDS
from keygist.text.words import iter_words

_MOST_TOKENS = 50_000_000  # read in all, to bound memory
_PASSAGE = 150  # tokens that count as one text, so that long documents are not all about everything
_LANDMARKS = 150  # the commonest words: which of them a word stands beside shows its part of speech


class Statistics(NamedTuple):
    vocabulary: Vocabulary
    ids: Ints  # of each token read
    passages: Ints
    capitals: Ints  # 1 where the token begins with one

    def profile(self) -> Floats:
        """[V, PROFILE]: rarity, how it clusters, share of capitals, then its usual neighbours."""
        size = len(self.vocabulary)
        counts = np.bincount(self.ids, minlength=size) + 0.5
        spread = np.bincount(self._cells()[:, 1], minlength=size) + 0.5
        rarity = np.log((self.passages[-1] + 2) / spread)
        rarity[UNKNOWN] = rarity.max()
        landmarks = np.minimum(self.ids, _LANDMARKS)
        beside = []
        for words, others in ((self.ids[1:], landmarks[:-1]), (self.ids[:-1], landmarks[1:])):
            table = np.bincount(
                words * (_LANDMARKS + 1) + others, minlength=size * (_LANDMARKS + 1)
            )
            beside.append(np.sqrt(table.reshape(size, -1) / counts[:, None]))
        neighbours = np.hstack(beside)
        neighbours -= neighbours.mean(0)
        axes = np.linalg.eigh(neighbours.T @ neighbours)[1][:, 3 - PROFILE :]
        capitals = np.bincount(self.ids, self.capitals, size) / counts
        first = [rarity / 3 - 2, np.log(counts / spread), capitals]
        return np.column_stack([*first, 4 * neighbours @ axes]).astype(np.float32)

    def topics(self, width: int) -> Floats:
        """[V, width], near for words used in the same texts; zero for function words."""
        keys, cells = self.vocabulary.keys, self._cells()
        content = np.array([key[0].isalpha() and key not in STOPWORDS for key in keys])
        cells = cells[content[cells[:, 1]]]
        spread = np.bincount(cells[:, 1], minlength=len(keys)) + 10.0
        weights = spread[cells[:, 1]] ** -0.35
        vectors = latent_axes(cells, weights, (int(self.passages[-1]) + 1, len(keys)), width)[1]
        unit = torch.nn.functional.normalize(vectors, dim=1).numpy()
        return (unit * content[:, None]).astype(np.float32)

    def _cells(self) -> Ints:
        """Each distinct (passage, word)."""
        size = len(self.vocabulary)
        keys = np.sort(self.passages * size + self.ids)
        return np.column_stack(np.divmod(keys[np.append(True, np.diff(keys) > 0)], size))


def latent_axes(
    cells: Ints, weights: NDArray[np.float64], shape: tuple[int, int], width: int
) -> tuple[Tensor, Tensor]:
    """Vectors for the rows and the columns of a sparse matrix, once its rows have length 1."""
    weights = weights / np.sqrt(np.bincount(cells[:, 0], weights**2))[cells[:, 0]]
    matrix = torch.sparse_coo_tensor(
        torch.from_numpy(cells.T),
        torch.from_numpy(weights).float(),
        [max(width, size) for size in shape],
        check_invariants=False,
    )
    torch.manual_seed(0)
    rows, strengths, columns = torch.svd_lowrank(matrix, width, niter=6)
    return rows[: shape[0]] * strengths, columns[: shape[1]]


def count_words(texts: Iterable[str], settings: TextSettings) -> Statistics:
    numbers: dict[str, int] = {}
    tokens, capitals, sizes = array("i"), bytearray(), array("i")
    for text in texts:
        words = list(iter_words(fold(text)))
        tokens.extend([numbers.setdefault(word.text, len(numbers)) for word in words])
        capitals.extend([text[word.start].isupper() for word in words])
        sizes.extend([_PASSAGE] * (len(words) // _PASSAGE) + [len(words) % _PASSAGE])
        if len(tokens) > _MOST_TOKENS:
            break
    counts = np.bincount(tokens)
    order = np.argsort(-counts, kind="stable")[: settings.source_vocabulary]
    order = order[counts[order] >= settings.min_count]
    ids = np.full(len(counts), UNKNOWN)
    ids[order] = np.arange(len(order)) + len(SPECIALS)
    keys = list(numbers)
    vocabulary = Vocabulary([*SPECIALS, *(keys[number] for number in order)], len(SPECIALS))
    passages = np.repeat(np.arange(len(sizes)), sizes)
    return Statistics(vocabulary, ids[tokens], passages, np.frombuffer(capitals, np.uint8))


def read_vectors(
    settings: NetworkSettings, size: int, id_of: Callable[[str], int | None]
) -> Floats:
    """[size, embedding] from lines of a word and its numbers. A word that is missing gets zeros."""
    table = np.zeros((size, settings.embedding), np.float32)
    for row in Reader(format="lines").rows(settings.vectors):
        word, *values = row.fields["text"].rstrip().rsplit(" ", settings.embedding)
        index = id_of(word)
        if index and len(values) > 1 and not table[index].any():  # word2vec's header has one
            try:
                table[index] = values
            except ValueError:
                raise KeygistError(f"{row.place}: not {settings.embedding} numbers") from None
    if not table.any():
        raise KeygistError(
            f"{settings.vectors} has no vector of {settings.embedding} numbers to use"
        )
    return table
