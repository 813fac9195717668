"""A run's settings: defaults, then the model it starts from, a TOML file and single overrides."""

import tomllib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import msgspec

from keygist.config import SCORERS, ModelConfig, TextSettings, TrainingSettings
from keygist.errors import KeygistError
from keygist.models import ARCHITECTURES
from keygist.runtime.folder import reading
from keygist.text.script import Language

_SECTIONS = ("text", "network", "training", "search")
# The weights depend on these, so fine-tuning cannot change them.
_FIXED = {"unit", "vocabulary", "source_vocabulary", "min_count", "embedding", "hidden"}
_FIXED |= {"encoder_layers", "attention", "word_buckets", "decoder", "context", "vectors"}
_FINE_TUNING = TrainingSettings(learning_rate=0.001, batch_size=32, max_epochs=6)
_SCORER = {"unit": "word", "source_vocabulary": 30000, "embedding": 64, "hidden": 96}
_SCORER |= {"dropout": 0.2, "learning_rate": 0.005, "batch_size": 16, "max_epochs": 20}
_SCORER |= {"precision": "float32"}
# Where an architecture's defaults differ from the common ones. A paper's are its code's.
_PRESETS: dict[str, dict[str, Any]] = {
    "extractive": _SCORER,
    "ranker": _SCORER,
    "global-local": _SCORER
    | {"source_vocabulary": 50000, "embedding": 300, "hidden": 600, "batch_size": 32}
    | {"dropout": 0.3, "learning_rate": 1e-4, "weight_decay": 1e-5, "max_epochs": 50},
}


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
    architecture: str, language: Language, base: ModelConfig | None, overrides: Mapping[str, Any]
) -> ModelConfig:
    if architecture not in ARCHITECTURES:
        raise KeygistError(
            f"unknown architecture {architecture!r}: choose from {', '.join(ARCHITECTURES)}"
        )
    if base and base.architecture != architecture:
        raise KeygistError(f"--from names a `{base.architecture}` model, not `{architecture}`")
    if base:
        defaults = msgspec.structs.replace(base, training=_FINE_TUNING)
    else:
        text = TextSettings(window=160 if language == "zh" else 96)
        defaults = ModelConfig(architecture=architecture, language=language, text=text)
    table = msgspec.to_builtins(defaults)
    preset = _PRESETS.get(architecture, {})
    if base:
        preset = {name: value for name, value in preset.items() if name == "precision"}
    for name, value in [*preset.items(), *overrides.items()]:
        section, key = _resolve(name, table)
        table[section][key] = value
        if key == "coverage" and str(value).lower() == "true":
            if architecture == "guided":
                raise KeygistError("`guided` tracks what it has copied itself: drop `coverage`")
            if not any(other.endswith("attention") for other in overrides) and not base:
                table["network"]["attention"] = "additive"
    try:
        config = msgspec.convert(table, ModelConfig, strict=False)
    except msgspec.ValidationError as error:
        raise KeygistError(f"bad setting: {error}") from error
    _check(config, base)
    return config


def _resolve(name: str, table: Mapping[str, Any]) -> tuple[str, str]:
    known = [(section, key) for section in _SECTIONS for key in table[section]]
    for section, key in known:
        if name in (key, f"{section}.{key}"):
            return section, key
    raise KeygistError(f"unknown setting {name!r}: choose from {', '.join(k for _, k in known)}")


def _check(config: ModelConfig, base: ModelConfig | None) -> None:
    if config.network.coverage and config.network.attention != "additive":
        raise KeygistError("coverage needs attention=additive")
    if config.architecture == "guided" and config.network.attention != "bilinear":
        raise KeygistError("`guided` has bilinear attention only")
    if config.network.decoder == "attentive" and config.network.context != "both":
        raise KeygistError("the attentive decoder weighs two contexts: it needs context=both")
    if config.network.vectors and config.architecture != "global-local":
        raise KeygistError("`vectors` is a setting of `global-local` only")
    if config.architecture not in SCORERS and config.training.unlabelled_rows:
        raise KeygistError(f"`unlabelled_rows` is for {', '.join(SCORERS)} only")
    if config.architecture in SCORERS and (
        config.training.accumulate > 1 or config.text.unit != "word"
    ):
        raise KeygistError(f"`{config.architecture}` takes neither `accumulate` nor `unit`")
    if base:
        before, after = msgspec.to_builtins(base), msgspec.to_builtins(config)
        for key in sorted(_FIXED):
            section, _ = _resolve(key, before)
            if before[section][key] != after[section][key]:
                raise KeygistError(f"`{key}` is fixed by the model that --from names")
