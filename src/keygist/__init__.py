"""Steerable, grounded headlines, summaries and keywords in Chinese and English."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from keygist.errors import KeygistError

if TYPE_CHECKING:
    from keygist.explanation import Explanation
    from keygist.io.graph_picture import graph_picture
    from keygist.io.heat_map import heat_map
    from keygist.io.reader import read
    from keygist.jobs.comment import comment
    from keygist.jobs.describe import describe
    from keygist.jobs.evaluate import evaluate
    from keygist.jobs.explain import explain
    from keygist.jobs.graph import graph
    from keygist.jobs.headline import headline
    from keygist.jobs.keywords import keywords
    from keygist.jobs.link import link
    from keygist.jobs.summarize import summarize
    from keygist.jobs.translate import translate
    from keygist.metrics.report import score
    from keygist.result import Keyword, Link, Result, Span
    from keygist.runtime.loading import load
    from keygist.runtime.model import Model
    from keygist.scale.ray_stage import ray_stage

__version__ = "0.8.0"
__all__ = [
    "Explanation",
    "KeygistError",
    "Keyword",
    "Link",
    "Model",
    "Result",
    "Span",
    "comment",
    "describe",
    "evaluate",
    "explain",
    "graph",
    "graph_picture",
    "headline",
    "heat_map",
    "keywords",
    "link",
    "load",
    "ray_stage",
    "read",
    "score",
    "summarize",
    "translate",
]

# Imported on first use, so that each command pays only for what it runs.
_HOMES = {
    "comment": "jobs.comment",
    "describe": "jobs.describe",
    "graph": "jobs.graph",
    "graph_picture": "io.graph_picture",
    "evaluate": "jobs.evaluate",
    "explain": "jobs.explain",
    "Explanation": "explanation",
    "heat_map": "io.heat_map",
    "headline": "jobs.headline",
    "summarize": "jobs.summarize",
    "keywords": "jobs.keywords",
    "link": "jobs.link",
    "translate": "jobs.translate",
    "Link": "result",
    "ray_stage": "scale.ray_stage",
    "read": "io.reader",
    "Keyword": "result",
    "load": "runtime.loading",
    "score": "metrics.report",
    "Result": "result",
    "Span": "result",
    "Model": "runtime.model",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'keygist' has no attribute {name!r}")
    return getattr(import_module(f"keygist.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
