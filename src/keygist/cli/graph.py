"""`keygist graph`."""

import json
from argparse import Namespace
from typing import Any

from keygist.cli import arguments as shared
from keygist.cli import single


def register(commands: Any) -> None:
    meaning = "print one article's topic graph as JSON"
    parser = single.add_command(commands, "graph", meaning, "the graph")
    parser.add_argument("--model", metavar="DIR", help="the graph that this graph2seq model reads")
    parser.add_argument("--edges", choices=["sentences", "tfidf"])
    shared.add_phrases(parser, "focus", "becomes a keyword")
    parser.set_defaults(run=run)


def run(arguments: Namespace) -> int:
    from keygist.io.graph_picture import graph_picture
    from keygist.io.spreadsheets import json_value
    from keygist.jobs.graph import graph_of_row
    from keygist.jobs.options import make_options

    options = make_options("graph", shared.job_options(arguments))
    graph = graph_of_row(single.read_row(arguments), options)
    single.save_picture(arguments, lambda: graph_picture(graph))
    print(json.dumps(json_value(graph), ensure_ascii=False))
    return 0
