"""`keygist train`."""

from argparse import Namespace
from pathlib import Path
from typing import Any

from keygist.cli.arguments import add_input, add_machine, input_options
from keygist.errors import KeygistError


def register(commands: Any) -> None:
    parser = commands.add_parser("train", help="train a model on your own pairs")
    parser.add_argument(
        "architecture",
        metavar="ARCH",
        help="guided, abs, seq2seq, copynet, pointer, cgu, cgu-pointer, kign, coselective, "
        "table2text, graph2seq, hm-gdc, dca, extractive, global-local or ranker",
    )
    parser.add_argument(
        "--train",
        required=True,
        nargs="+",
        metavar="FILE",
        help="rows with text and summary, or as the architecture needs; or texts, then summaries",
    )
    parser.add_argument(
        "--dev", required=True, nargs="+", metavar="FILE", help="rows that choose the best step"
    )
    parser.add_argument("--out", required=True, metavar="DIR", help="the model folder to write")
    budget = parser.add_mutually_exclusive_group()
    budget.add_argument(
        "--minutes", type=float, metavar="M", help="for the whole command (default: 10)"
    )
    budget.add_argument("--steps", type=int, metavar="N")
    budget.add_argument("--epochs", type=int, metavar="N")
    parser.add_argument("--from", dest="start_from", metavar="MODEL", help="fine-tune this model")
    parser.add_argument("--entities", metavar="FILE", help="for dca: the knowledge base, as rows")
    parser.add_argument("--preset", choices=["paper"], help="the paper's sizes and optimiser")
    parser.add_argument("--config", type=Path, metavar="FILE.toml", help="settings")
    parser.add_argument(
        "--set", action="append", default=[], metavar="KEY=VALUE", help="one setting"
    )
    parser.add_argument("--seed", type=int, metavar="N")
    parser.add_argument(
        "--overwrite", action="store_true", help="replace a model or an unfinished run"
    )
    parser.add_argument("--cache", metavar="DIR", help="keep tokenised corpora here for other runs")
    add_machine(parser)
    add_input(parser)
    parser.set_defaults(run=run)


def run(arguments: Namespace) -> int:
    try:
        from keygist.training.run import train
        from keygist.training.settings import read_overrides
    except ModuleNotFoundError as error:
        raise KeygistError(
            f"training needs {error.name}: install the extra, with pip install 'keygist[train]'"
        ) from error

    seed = [] if arguments.seed is None else [f"seed={arguments.seed}"]
    names = "minutes steps epochs start_from entities preset cache overwrite threads device started"
    train(
        arguments.architecture,
        arguments.train,
        arguments.dev,
        arguments.out,
        settings=read_overrides(arguments.config, [*arguments.set, *seed]),
        **input_options(arguments),
        **{name: getattr(arguments, name) for name in names.split()},
    )
    return 0
