"""What the preparations of all kinds of model share."""

from collections.abc import Iterable, Iterator

from rich.console import Console

from keygist.config import ModelConfig
from keygist.features.tokenizer import Tokenizer, learn_subwords
from keygist.training.pairs import Example, ExampleFile

Files = tuple[ExampleFile, ExampleFile]

SPLITS = ("train", "dev")


def announced(file: ExampleFile, console: Console) -> Iterator[Example]:
    with console.status("Reading") as status:
        for number, example in enumerate(file):
            if number % 100 == 0:
                status.update(f"Reading row {number:,}")
            yield example


def new_tokenizer(texts: Iterable[str], config: ModelConfig) -> Tokenizer:
    settings = config.text
    subwords = learn_subwords(texts, settings.vocabulary) if settings.unit == "subword" else None
    return Tokenizer(settings.unit, subwords, settings.signed_numbers)
