"""Each architecture's defaults where they differ from the common ones, and its paper's settings."""

from typing import Any

from keygist.features.topic_graph import KEYWORDS, WINDOW

Preset = dict[str, Any]

_SCORER: Preset = {"unit": "word", "source_vocabulary": 30000, "embedding": 64, "hidden": 96}
_SCORER |= {"dropout": 0.2, "learning_rate": 0.005, "batch_size": 16, "max_epochs": 20}
_SCORER |= {"precision": "float32"}
_GATE: Preset = {"convolution": "paper", "self_attention": "paper"}

DEFAULTS: dict[str, Preset] = {
    "abs": {"encoder_layers": 3, "mert": "rouge1"},
    "cgu": _GATE,
    "cgu-pointer": _GATE,
    "kign": {"guide": True},
    # Its dev loss, with predicted keywords, may rise for as long as it is given gold ones.
    "coselective": {"patience": 1000},
    "table2text": {"window": 128, "max_output": 100, "condense": False, "min_count": 3}
    | {"batch_size": 32, "max_epochs": 12, "dropout": 0.2, "no_repeat": 4, "signed_numbers": True},
    "graph2seq": {"window": WINDOW, "textrank_words": KEYWORDS, "condense": False}
    | {"batch_size": 16, "max_epochs": 12, "dropout": 0.2, "beam": 2, "temperature": 0.6},
    "hm-gdc": {"window": 160, "max_output": 160, "vocabulary": 8000, "condense": False}
    | {"embedding": 192, "hidden": 512, "encoder_layers": 2, "decoder_layers": 2, "smoothing": 0.1}
    | {"batch_size": 128, "no_repeat": 6, "optimizer": "muon"},
    "dca": _SCORER | {"embedding": 128, "hidden": 100, "batch_size": 8, "max_epochs": 6},
    "extractive": _SCORER,
    "ranker": _SCORER,
    "global-local": _SCORER
    | {"source_vocabulary": 50000, "embedding": 300, "hidden": 600, "batch_size": 32}
    | {"dropout": 0.3, "learning_rate": 1e-4, "weight_decay": 1e-5, "max_epochs": 50},
}


def _words(count: int) -> Preset:
    return {"vocabulary": count, "source_vocabulary": count}


# From the authors' code where there is any; docs/models.md says which are not.
_PLAIN: Preset = {"weight_decay": 0, "dropout": 0, "schedule": "constant", "condense": False}
_ABS = _PLAIN | _words(10**6) | {"min_count": 5, "embedding": 200, "hidden": 64, "batch_size": 64}
_ABS |= {"optimizer": "sgd", "learning_rate": 0.1, "schedule": "plateau", "max_norm": 1, "clip": 0}
_ABS |= {"max_epochs": 20, "beam": 100, "no_repeat": 1}
_WANG = _PLAIN | _words(50000) | {"embedding": 512, "hidden": 512, "batch_size": 64, "clip": 10}
_WANG |= {"optimizer": "adam", "learning_rate": 3e-4, "schedule": "halving", "max_epochs": 20}
_WANG |= {"attention": "additive", "beam": 10, "max_output": 50}
_LIN = _WANG | {"encoder_layers": 3, "decoder_layers": 3, "attention": "selu", "readout": "selu"}
_LIN |= {"replace_unknown": True}
_ADAGRAD = _PLAIN | _words(50000) | {"embedding": 128, "window": 400, "attention": "additive"}
_ADAGRAD |= {"optimizer": "adagrad", "learning_rate": 0.15, "batch_size": 16, "clip": 2, "beam": 4}

PAPERS: dict[str, Preset] = {
    "abs": _ABS,
    "seq2seq": _LIN,
    "copynet": _PLAIN
    | _words(20000)
    | {"embedding": 500, "hidden": 750, "batch_size": 20, "optimizer": "adam"}
    | {"learning_rate": 0.001, "beam": 30, "max_output": 33},
    "pointer": _ADAGRAD
    | {"hidden": 256, "input_feeding": True}
    | {"average": "example", "min_output": 35, "max_output": 100},
    "cgu": _LIN | {"convolution": "code", "self_attention": "code"},
    "cgu-pointer": _WANG,
    "kign": _ADAGRAD | {"hidden": 300, "guide_hidden": 800, "max_output": 120},
    "coselective": _PLAIN
    | {"embedding": 300, "hidden": 512, "batch_size": 64, "optimizer": "adam"}
    | {"learning_rate": 5e-4, "dropout": 0.3, "beam": 5, "threshold": 0.5},
    "table2text": _PLAIN
    | _words(20000)
    | {"embedding": 400, "hidden": 500, "window": 100, "max_output": 150, "field_count": 101}
    | {"optimizer": "adam", "learning_rate": 3e-4, "clip": 5, "max_epochs": 50, "beam": 1}
    | {"copy_head": False, "mentions": False, "field_order": "given", "replace_unknown": True},
    "graph2seq": _PLAIN
    | _words(60000)
    | {"unit": "word", "window": 4096, "vertices": 64, "vertex_window": 100, "max_output": 30}
    | {"vertex_layers": 2, "decoder_layers": 2, "dropout": 0.1, "batch_size": 32, "references": 1}
    | {"optimizer": "adam", "learning_rate": 5e-4, "schedule": "cosine", "clip": 8, "max_epochs": 5}
    | {"beam": 1, "temperature": 0, "title_words": False},
    "hm-gdc": _PLAIN
    | _words(30000)
    | {"embedding": 512, "hidden": 2048, "encoder_layers": 6, "decoder_layers": 6, "heads": 8}
    | {"dropout": 0.1, "optimizer": "adam", "learning_rate": 5e-4, "schedule": "linear", "beam": 5}
    | {"document": "decoder", "copy_head": False, "hints": 0},
    "dca": {"embedding": 300, "batch_size": 1, "optimizer": "adam", "learning_rate": 2e-4}
    | {"weight_decay": 0, "schedule": "plateau", "max_epochs": 500, "evaluations": 500}
    | {"patience": 20, "objective": "margin", "cues": False, "shortlist": 8}
    | {"remembered": 1024, "neighbours": 100},
    "global-local": {},
}
