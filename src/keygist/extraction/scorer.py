"""All that extraction needs of a model."""

from typing import Protocol

from keygist.config import SearchSettings
from keygist.features.batch import Arrays
from keygist.features.tables import Floats
from keygist.features.vocabulary import Vocabulary


class Scorer(Protocol):
    inputs: list[str]  # the columns that it reads
    settings: SearchSettings
    vocabulary: Vocabulary
    topics: Floats | None  # [V, width], near for words used in the same texts

    def score(self, tables: Arrays) -> Arrays:
        """Logits for the rows of a document's tables, by the table's name."""
