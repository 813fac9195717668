"""A checkpoint's files, from a folder or the Hugging Face Hub. No code is ever fetched."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from huggingface_hub import errors, hf_hub_download, snapshot_download

from keygist.errors import KeygistError
from keygist.pretrained.conversion.families import FAMILIES
from keygist.runtime.folder import CONFIG, read_json

_SMALL_FILES = ["*.json", "*.txt", "*.model", "*.spm"]
_WEIGHTS = ["model*.safetensors", "pytorch_model*.bin"]  # the first kind that there is


def fetch(model: str | Path) -> Path:
    """The config is judged before any weights are downloaded."""
    if isinstance(model, Path):
        _check_family(model / CONFIG, str(model))
        return model
    with _explaining(model):
        _check_family(Path(hf_hub_download(model, CONFIG)), model)
        for weights in _WEIGHTS:
            wanted = [*_SMALL_FILES, weights]
            folder = Path(snapshot_download(model, allow_patterns=wanted, ignore_patterns="*/*"))
            if any(folder.glob(weights)):
                return folder
    raise KeygistError(f"{model} has no safetensors or PyTorch weights: choose another model")


def _check_family(path: Path, name: str) -> None:
    config = read_json(path, dict[str, Any])
    if (family := config.get("model_type")) not in FAMILIES:
        kind = "a" if config.get("is_encoder_decoder") else "no encoder-decoder, but a"
        raise KeygistError(
            f"{name} is {kind} `{family}` model: choose one of the families {', '.join(FAMILIES)}, "
            "such as facebook/bart-large-cnn"
        )


@contextmanager
def _explaining(name: str) -> Iterator[None]:
    try:
        yield
    except KeygistError:
        raise
    except Exception as error:
        status = getattr(getattr(error.__cause__ or error, "response", None), "status_code", None)
        refused = errors.RepositoryNotFoundError, errors.HFValidationError
        if status in (401, 403, 404) or isinstance(error, refused):
            raise KeygistError(
                f"{name} is not a model: there is no such folder, and the Hugging Face Hub offers "
                "none. Check the name; for a private or gated model, set HF_TOKEN"
            ) from error
        if isinstance(error, OSError) and error.errno:  # a full disk, or a read-only cache
            raise KeygistError(f"cannot download {name}: {error}") from error
        raise KeygistError(
            f"cannot reach the Hugging Face Hub for {name}: connect once to download it, "
            "or give a folder that holds it"
        ) from error
