"""Options that several commands share."""

import os
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from typing import Any

from keygist.config import FORMATS, STYLES

_INPUT = ("encoding", "format", "text_field", "summary_field")
_MOST_WORKERS = 1024


def phrase(argument: str) -> str:
    """Under an ASCII locale, Python leaves the bytes of a Chinese argument undecoded."""
    return argument.encode(errors="surrogateescape").decode()


def add_input(parser: ArgumentParser, text: bool = True) -> None:
    group = parser.add_argument_group("input")
    group.add_argument("--encoding", metavar="NAME", help="of the input files (default: detected)")
    group.add_argument(
        "--summary-field", type=phrase, metavar="NAME", help="the references' column"
    )
    if text:
        group.add_argument("--text-field", type=phrase, metavar="NAME", help="the texts' column")
        group.add_argument(
            "--format",
            choices=FORMATS,
            metavar="KIND",
            help=f"{', '.join(FORMATS)} (default: by the file's ending)",
        )


def add_machine(parser: ArgumentParser) -> None:
    parser.add_argument("--threads", type=int, metavar="N")
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")


def add_workers(parser: ArgumentParser, meaning: str) -> None:
    parser.add_argument("--workers", type=_workers, metavar="N", help=meaning)


def cores() -> int:
    """Those that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _workers(argument: str) -> int:
    if argument == "all":
        return cores()
    if not (argument.isdecimal() and 1 <= int(argument) <= _MOST_WORKERS):
        raise ArgumentTypeError(f"give `all`, or a whole number from 1 to {_MOST_WORKERS:,}")
    return int(argument)


def add_guidance(parser: ArgumentParser, job: str = "headline") -> None:
    group = parser.add_argument_group("guidance")
    for name, meaning in {
        "focus": "what the output should be about",
        "require": "must appear",
        "avoid": "must not appear",
    }.items():
        if (job, name) != ("translate", "focus"):
            add_phrases(group, name, meaning)
    limits = group.add_mutually_exclusive_group()
    part = {"keywords": "phrase", "translate": "sentence"}.get(job)
    for name in ("words", "chars") if part else ("sentences", "words", "chars"):
        meaning = f"in one {part}, at most" if part else "upper limit"
        limits.add_argument(f"--{name}", type=int, metavar="N", help=meaning)


def add_generation(parser: ArgumentParser, style: bool = True) -> None:
    group = parser.add_argument_group("models that write")
    if style:
        group.add_argument("--style", choices=STYLES)
    group.add_argument("--beam", type=int, metavar="N", help="beam width (default: the model's)")
    group.add_argument("--raw", action="store_true", help="as the papers do, with no safeguards")


def add_compress(parser: ArgumentParser) -> None:
    parser.add_argument("--compress", action="store_true", help="shorten sentences by deletion")


def add_required_fields(parser: ArgumentParser) -> None:
    meaning = "this field's value must appear; repeatable"
    parser.add_argument(
        "--require-field", action="append", type=phrase, metavar="NAME", help=meaning
    )


def add_temperature(parser: ArgumentParser) -> None:
    meaning = "of a comment's sampling; 0 gives the likeliest (default: the model's)"
    parser.add_argument("--temperature", type=float, metavar="T", help=meaning)


def add_glossary(parser: ArgumentParser) -> None:
    meaning = "rows with a source term, and the target that it must become"
    parser.add_argument("--glossary", metavar="FILE", help=meaning)


def add_keywords(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("keywords")
    group.add_argument("--top", type=int, metavar="N", help="how many (default: 10)")
    group.add_argument("--method", choices=["ranker", "textrank"])
    for name, meaning in {"term": "kept in one piece", "stop": "never part of a keyword"}.items():
        add_phrases(group, name, meaning)
        group.add_argument(
            f"--{name}-file", action="append", metavar="FILE", help="the same, one a line"
        )


def add_phrases(group: Any, name: str, meaning: str) -> None:
    help = f"{meaning}; repeatable"
    group.add_argument(f"--{name}", action="append", type=phrase, metavar="PHRASE", help=help)


def input_options(arguments: Namespace) -> dict[str, Any]:
    return {name: getattr(arguments, name, None) for name in _INPUT}


def job_options(arguments: Namespace) -> dict[str, Any]:
    """Those that were given, under their Python names."""
    from keygist.io.reader import Reader
    from keygist.jobs.options import Options

    given = dict(vars(arguments))
    for flag, name in {"term": "terms", "stop": "stop"}.items():
        files = given.get(f"{flag}_file") or ()
        lines = [row.fields["text"] for file in files for row in Reader(format="lines").rows(file)]
        given[name] = [*(given.get(flag) or ()), *filter(str.strip, lines)] or None
    if given.get("glossary"):  # read once, for all the workers
        from keygist.io.parallel import read_glossary

        given["glossary"] = read_glossary(given["glossary"])
    known = Options.__dataclass_fields__
    return {
        n: value
        for n, value in given.items()
        if n in known and value is not None and value is not False
    }
