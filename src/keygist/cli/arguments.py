"""Options that several commands share."""

from argparse import ArgumentParser, Namespace
from typing import Any

_GENERATION = "focus require avoid sentences words chars style beam raw threads device".split()


def phrase(argument: str) -> str:
    """Under an ASCII locale, Python leaves the bytes of a Chinese argument undecoded."""
    return argument.encode(errors="surrogateescape").decode()


def add_encoding(parser: ArgumentParser) -> None:
    parser.add_argument("--encoding", metavar="NAME", help="of the input files (default: detected)")


def add_machine(parser: ArgumentParser) -> None:
    parser.add_argument("--threads", type=int, metavar="N")
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")


def add_generation(parser: ArgumentParser) -> None:
    guidance = parser.add_argument_group("guidance")
    for name, meaning in {
        "focus": "what the output should be about",
        "require": "must appear",
        "avoid": "must not appear",
    }.items():
        guidance.add_argument(
            f"--{name}",
            action="append",
            type=phrase,
            metavar="PHRASE",
            help=f"{meaning}; repeatable",
        )
    limits = guidance.add_mutually_exclusive_group()
    for name in ("sentences", "words", "chars"):
        limits.add_argument(f"--{name}", type=int, metavar="N", help="upper limit")
    guidance.add_argument("--style", choices=["auto", "news", "paper"], default="auto")
    parser.add_argument("--beam", type=int, metavar="N", help="beam width (default: the model's)")
    parser.add_argument(
        "--raw", action="store_true", help="no grounding, repeat blocking or <unk> ban"
    )
    add_machine(parser)
    add_encoding(parser)


def generation_options(arguments: Namespace) -> dict[str, Any]:
    return {name: getattr(arguments, name) for name in _GENERATION}
