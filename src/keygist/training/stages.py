"""What follows the last step for some models: the prediction guide, then MERT.

Both decode with the exported model. They are seeded and keep no checkpoint: a resumed run does
them afresh, to the same result.
"""

import heapq
import random
from pathlib import Path

import torch
from rich.console import Console

from keygist.config import ModelConfig
from keygist.features.batch import Arrays
from keygist.models import build_network
from keygist.models.kign import KeywordPointer
from keygist.runtime.folder import Blueprint
from keygist.runtime.onnx_engine import OnnxEngine
from keygist.runtime.writing_model import WritingModel
from keygist.training.export import export_model
from keygist.training.guide import fit_guide, sample_pairs
from keygist.training.mert import tune
from keygist.training.pairs import ExampleFile, pairs_of
from keygist.training.preparing.common import Files
from keygist.training.settings import changed

# Examples trained on for each row of a stage, which then takes about `STAGE_SHARE` as long again.
_GUIDE_RATIO, _MERT_RATIO, STAGE_SHARE = 100, 500, 0.25
_FEWEST, _MOST_FOR_GUIDE, _MOST_FOR_MERT = 16, 50_000, 2000


def stage_count(config: ModelConfig) -> int:
    return config.network.guide + (config.training.mert != "off")


def finish_model(
    blueprint: Blueprint, weights: Arrays, files: Files, steps: int, folder: Path, console: Console
) -> None:
    """Exports the model to `folder`, with what its stages learn."""
    config = blueprint.config

    def rows(file: ExampleFile, ratio: int, most: int) -> tuple[list[str], list[list[str]]]:
        scaled = min(most, max(_FEWEST, steps * config.training.batch_size // ratio))
        return _sample(file, config.training.stage_rows or scaled, config)

    def exported() -> WritingModel:
        return WritingModel(blueprint, OnnxEngine(folder, blueprint))

    export_model(blueprint, weights, folder)
    if config.network.guide:
        network = build_network(blueprint, weights).eval()
        assert isinstance(network, KeywordPointer) and network.guide
        with console.status("Sampling pairs for the guide"):
            pairs = sample_pairs(
                network, exported(), *rows(files[0], _GUIDE_RATIO, _MOST_FOR_GUIDE)
            )
        torch.manual_seed(config.training.seed)
        right = fit_guide(network.guide, pairs)
        console.print(f"guide: {len(pairs.states)} pairs; {right:.0%} of those held out are right")
        export_model(blueprint, {k: t.numpy() for k, t in network.state_dict().items()}, folder)
    if config.training.mert != "off":
        with console.status("Tuning the features' weights"):
            overlap, before, after = tune(exported(), *rows(files[1], _MERT_RATIO, _MOST_FOR_MERT))
        console.print(
            f"MERT: dev {config.training.mert} from {100 * before:.1f} to {100 * after:.1f}"
        )
        blueprint._replace(config=changed(config, {"overlap": overlap.tolist()})).write(folder)


def _sample(
    file: ExampleFile, count: int, config: ModelConfig
) -> tuple[list[str], list[list[str]]]:
    """Texts and their references, drawn from the whole file and in no order."""
    rng, file.share = random.Random(config.training.seed), 1.0  # a resumed run is not thinned
    examples = heapq.nsmallest(count, file, key=lambda _: rng.random())
    texts = [pairs_of(example, config.text)[0].text for example in examples]
    return texts, [example.references for example in examples]
