"""A run's settings: defaults, then the model it starts from, a TOML file and single overrides."""

import tomllib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import msgspec

from keygist.config import ModelConfig, TextSettings, TrainingSettings
from keygist.errors import KeygistError
from keygist.models import ARCHITECTURES
from keygist.runtime.folder import reading
from keygist.text.script import Language

_SECTIONS = ("text", "network", "training", "search")
# The weights depend on these, so fine-tuning cannot change them.
_FIXED = {"unit", "vocabulary", "source_vocabulary", "min_count"} | {
    *("embedding", "hidden", "encoder_layers", "attention", "word_buckets")
}
_FINE_TUNING = TrainingSettings(learning_rate=0.001, batch_size=32, max_epochs=6)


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
    for name, value in overrides.items():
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
    if base:
        before, after = msgspec.to_builtins(base), msgspec.to_builtins(config)
        for key in sorted(_FIXED):
            section, _ = _resolve(key, before)
            if before[section][key] != after[section][key]:
                raise KeygistError(f"`{key}` is fixed by the model that --from names")
