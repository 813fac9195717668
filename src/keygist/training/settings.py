"""A run's settings: defaults, then the model it starts from or a preset, then the user's own."""

import tomllib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import msgspec

from keygist.config import (
    SCORERS,
    SEQUENCE_BASELINES,
    STRUCTURED,
    ModelConfig,
    NetworkSettings,
    TextSettings,
    TrainingSettings,
    job_of,
)
from keygist.errors import KeygistError
from keygist.models import ARCHITECTURES
from keygist.runtime.folder import reading
from keygist.text.script import Language
from keygist.training.presets import DEFAULTS, PAPERS

_SECTIONS = ("text", "network", "training", "search")
# The weights depend on these, so fine-tuning cannot change them.
_FIXED = {"unit", "vocabulary", "source_vocabulary", "min_count", "signed_numbers"}
_FIXED |= {*NetworkSettings.__struct_fields__} - {"dropout", "coverage", "guide", "threshold"}
_FIXED -= {"document", "descent", "scope", "smoothing", "order", "objective", "shortlist"}
_FINE_TUNING = TrainingSettings(learning_rate=0.001, batch_size=32, max_epochs=6)
_KEPT_IN_FINE_TUNING = ("precision", "patience", "mert", "optimizer")
_CHOOSERS = (*SCORERS, "dca")
_WRITERS = " ".join(name for name in ARCHITECTURES if name not in _CHOOSERS)
_SUMMARISERS = " ".join(name for name in ARCHITECTURES if job_of(name) == "headline")
# Settings that only some architectures have.
_OWNERS = {
    "decoder_layers": "seq2seq pointer cgu cgu-pointer kign graph2seq hm-gdc",
    "readout input_feeding": "seq2seq pointer cgu cgu-pointer kign",
    "guide guide_hidden": "pointer kign",
    "textrank_words": "pointer kign graph2seq",
    "field_order field_count field_input dual_attention field_embedding": "table2text",
    "position_embedding mentions hide_values signed_numbers": "table2text",
    "vertices vertex_window edges vertex_layers graph_layers positions": "graph2seq",
    "heads": "graph2seq hm-gdc",
    "run form document descent scope smoothing context_from hints": "hm-gdc",
    "local dynamic pooling order objective cues shortlist remembered neighbours": "dca",
    "initial baseline references title_words temperature top_k": "graph2seq",
    "copy_head": "table2text graph2seq hm-gdc",
    "convolution self_attention residual": "cgu cgu-pointer",
    "encoder history reach recombine": "abs",
    "copy_score selective_read": "copynet",
    "gate fusion copy threshold predicted_from": "coselective",
    "plain_from": "guided",
    "mert frame": _SUMMARISERS,
    "average": _WRITERS,
    "vectors": "global-local dca",
    "unlabelled_rows": " ".join(SCORERS),
}
_ATTENTION = dict.fromkeys(("guided", "abs", *STRUCTURED), "bilinear")  # where there is no choice
_ATTENTION |= dict.fromkeys(("copynet", "kign", "coselective"), "additive")


def read_overrides(file: Path | None, assignments: Iterable[str]) -> dict[str, Any]:
    """Flat `section.key` or `key` settings from a TOML file and `KEY=VALUE` strings."""
    overrides: dict[str, Any] = {}
    if file:
        with reading(file):
            table = tomllib.loads(file.read_text("utf-8-sig"))
        for name, value in table.items():
            nested = isinstance(value, dict)
            overrides |= {f"{name}.{k}": v for k, v in value.items()} if nested else {name: value}
    for assignment in assignments:
        name, equals, value = assignment.partition("=")
        if not equals:
            raise KeygistError(f"--set takes KEY=VALUE, not {assignment!r}")
        overrides.pop(name.strip(), None)  # so that it comes last
        overrides[name.strip()] = value.strip()
    return overrides


def make_config(
    architecture: str,
    language: Language,
    base: ModelConfig | None,
    overrides: Mapping[str, Any],
    preset: str | None = None,
) -> ModelConfig:
    if architecture not in ARCHITECTURES:
        raise KeygistError(
            f"unknown architecture {architecture!r}: choose from {', '.join(ARCHITECTURES)}"
        )
    if base and base.architecture != architecture:
        raise KeygistError(f"--from names a `{base.architecture}` model, not `{architecture}`")
    if preset and (preset != "paper" or architecture not in PAPERS):
        raise KeygistError(f"the one preset is `paper`, for {', '.join(PAPERS)}")
    own = DEFAULTS.get(architecture, {})
    if base:
        config = msgspec.structs.replace(base, training=_FINE_TUNING)
        own = {name: value for name, value in own.items() if name in _KEPT_IN_FINE_TUNING}
        if not any(base.search.overlap):
            own.pop("mert", None)
    else:
        text = TextSettings(window=160 if language == "zh" else 96)
        config = ModelConfig(architecture=architecture, language=language, text=text)
        own = own | {"attention": _ATTENTION.get(architecture, "bilinear")}
    given = (PAPERS[architecture] if preset else {}) | dict(overrides)
    config = changed(changed(config, own), given)
    named = {name.rpartition(".")[2] for name in given}
    implied = _implied(config, base).items()
    config = changed(config, {key: value for key, value in implied if key not in named})
    _check(config, base, named)
    return config


def changed(config: ModelConfig, settings: Mapping[str, Any]) -> ModelConfig:
    """With each `key` or `section.key` set. A value may be a string, as on the command line."""
    table = msgspec.to_builtins(config)
    known = [(section, key) for section in _SECTIONS for key in table[section]]
    for name, value in settings.items():
        place = next((each for each in known if name in (each[1], ".".join(each))), None)
        if not place:
            keys = ", ".join(key for _, key in known)
            raise KeygistError(f"unknown setting {name!r}: choose from {keys}")
        section, key = place
        listed = isinstance(table[section][key], tuple) and isinstance(value, str)
        table[section][key] = [x.strip() for x in value.strip("[]").split(",")] if listed else value
    try:
        return msgspec.convert(table, ModelConfig, strict=False)
    except msgspec.ValidationError as error:
        raise KeygistError(f"bad setting: {error}") from error


def _implied(config: ModelConfig, base: ModelConfig | None) -> dict[str, Any]:
    """Defaults that follow from other settings."""
    implied: dict[str, Any] = {}
    if base:  # its measure of doubt is for the texts that it was made for
        implied["plain_from"] = 1
    if config.network.coverage and not base:
        implied["attention"] = "additive"
    if config.architecture == "kign" or config.network.guide:
        implied["textrank_words"] = config.text.textrank_words or 10
    if config.architecture == "abs" and not base:
        implied["recombine"] = config.network.history
    if config.architecture == "table2text" and not config.network.copy_head:
        implied |= {"hide_values": 0, "replace_unknown": True}
    if config.network.baseline in ("words", "keywords", "sentences") and not base:
        implied["initial"] = "mean"
        implied |= {} if config.network.baseline == "sentences" else {"vertex_layers": 0}
    if config.architecture == "hm-gdc":
        implied |= {"context_from": 0} if base else {}
        implied |= {} if config.network.copy_head else {"hints": 0}
        if config.network.form == "recurrent" and not base:
            implied |= {"document": "encoder", "hidden": 256, "encoder_layers": 1}
    return implied


def _flat(config: ModelConfig) -> dict[str, Any]:
    table = msgspec.to_builtins(config)
    return {key: value for section in _SECTIONS for key, value in table[section].items()}


def _check(config: ModelConfig, base: ModelConfig | None, named: set[str]) -> None:
    name, network, settings = config.architecture, config.network, _flat(config)
    plain = _flat(ModelConfig(architecture=name))
    for keys, owners in _OWNERS.items():
        for key in sorted(named.intersection(keys.split())):
            if settings[key] != plain[key] and name not in owners.split():
                raise KeygistError(f"`{key}` is a setting of {', '.join(owners.split())} only")
    gateless = network.convolution == network.self_attention == "none"
    recurrent = network.form == "recurrent"
    faults = {
        f"`{name}` has no coverage: drop `coverage`": (
            network.coverage and name in ("abs", "copynet", "coselective", "guided", *STRUCTURED)
        ),
        "coverage needs attention=additive": network.coverage and network.attention != "additive",
        f"`{name}` has {_ATTENTION.get(name)} attention only": (
            _ATTENTION.get(name, network.attention) != network.attention
        ),
        "the attentive decoder weighs two contexts: it needs context=both": (
            network.decoder == "attentive" and network.context != "both"
        ),
        f"`{name}` takes neither `accumulate` nor `unit`": (
            name in _CHOOSERS and (config.training.accumulate > 1 or config.text.unit != "word")
        ),
        f"`{name}` does not condense its input": name in STRUCTURED and config.text.condense,
        "`embedding` must be a multiple of `heads`": (
            name in ("graph2seq", "hm-gdc") and network.embedding % network.heads
        ),
        "`hidden` must be a multiple of `heads`": recurrent and network.hidden % network.heads,
        "the recurrent form has one attention: set document=encoder or none": (
            recurrent and network.document in ("both", "decoder")
        ),
        "scope=run is for the decoder's attention: set document=both or decoder": (
            network.scope == "run" and network.document not in ("both", "decoder")
        ),
        "this baseline has no title vertex: set initial=mean or max": (
            network.baseline not in ("none", *SEQUENCE_BASELINES) and network.initial == "title"
        ),
        "the gate needs `convolution` or `self_attention`": name.startswith("cgu") and gateless,
        "the guide looks ahead with the decoder alone: drop `input_feeding`, or set guide=false": (
            network.guide and network.input_feeding
        ),
        "`kign` and the guide need keywords: set `textrank_words` above 0": (
            (name == "kign" or network.guide) and not config.text.textrank_words
        ),
    }
    for message in filter(faults.get, faults):
        raise KeygistError(message)
    before = _flat(base) if base else settings
    for key in sorted(_FIXED):
        if before[key] != settings[key]:
            raise KeygistError(f"`{key}` is fixed by the model that --from names")
