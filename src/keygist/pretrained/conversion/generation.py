"""How a checkpoint asks to be decoded."""

from pathlib import Path
from typing import Any

import msgspec

from keygist.pretrained.manifest import Generation
from keygist.runtime.folder import CONFIG, read_json

_GENERATION_CONFIG = "generation_config.json"


def read_generation(folder: Path, config: Any, positions: int) -> Generation:
    """Its generation config comes first, then its settings for the summarisation task.

    Checkpoints from before generation configs keep such settings in their main config.
    """
    stored = _settings(folder / CONFIG)
    task = stored.get("task_specific_params", {}).get("summarization", {})
    ids = {name: value for name, value in config.to_dict().items() if name.endswith("token_id")}
    if (folder / _GENERATION_CONFIG).is_file():
        own = _settings(folder / _GENERATION_CONFIG)
        needed = {name: ids.get(name) for name in ("decoder_start_token_id", "eos_token_id")}
        found = needed | {"prefix": stored.get("prefix")} | task | own
    else:
        found = ids | stored | task
    found = {name: value for name, value in found.items() if value is not None}
    found.setdefault("decoder_start_token_id", ids.get("bos_token_id") or ids.get("pad_token_id"))
    if isinstance(found.get("eos_token_id"), int):
        found["eos_token_id"] = [found["eos_token_id"]]
    for bound in ("min", "max"):
        if f"{bound}_new_tokens" in found:
            found[f"{bound}_length"] = found[f"{bound}_new_tokens"] + 1
    generation = msgspec.convert(found, Generation)
    return msgspec.structs.replace(generation, max_length=min(generation.max_length, positions))


def _settings(path: Path) -> dict[str, Any]:
    stored = read_json(path, dict[str, Any])
    return {name: value for name, value in stored.items() if value is not None}
