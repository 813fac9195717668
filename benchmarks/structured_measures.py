"""What structured.py measures of one model, as the cells of its table."""

import random
from collections import Counter
from pathlib import Path

import numpy as np
from common import with_interval
from e2e_slots import slot_errors, ungrounded

import keygist
from keygist.io.fields import references, source_article
from keygist.metrics.bleu import score_bleu
from keygist.runtime.likelihood import log_likelihoods
from keygist.search.guidance import Guidance, Request
from keygist.text.sentences import split_sentences

OFF_TOPIC = 10


def measure_descriptions(folder: Path, file: Path, slots: bool) -> dict[str, str]:
    model, rows, rng = keygist.load(folder), list(keygist.read(file)), random.Random(0)
    tables, groups = [row["table"] for row in rows], list(map(references, rows))
    mixed = [{"table": dict(rng.sample(list(table.items()), len(table)))} for table in tables]
    # A model that cannot copy is run as published, with unknown words replaced.
    options = {"model": model, "raw": not model.blueprint.config.network.copy_head}
    outputs, shuffled = (list(map(str, keygist.describe(r, **options))) for r in (rows, mixed))
    cells = {
        "BLEU": with_interval(score_bleu(outputs, groups), "bleu"),
        "Fields shuffled": f"{score_bleu(shuffled, groups)['bleu']:.1f}",
        "ROUGE-4": f"{keygist.score(outputs, groups)['rouge4']:.1f}",
    }
    if slots:
        errors = Counter()
        for table, output in zip(tables, outputs, strict=True):
            errors.update({kind: len(each) for kind, each in slot_errors(table, output).items()})
        shares = (100 * count / sum(map(len, tables)) for count in errors.values())
        cells["Fields dropped / wrong / added, %"] = " / ".join(f"{s:.2f}" for s in shares)
    invented = sum(map(bool, map(ungrounded, tables, outputs, strict=True)))
    return cells | {"With a name or digits not in the record": f"{invented} of {len(rows)}"}


def measure_comments(folder: Path, file: Path, elsewhere: list[str]) -> dict[str, str]:
    model, rows, rng = keygist.load(folder), list(keygist.read(file)), random.Random(0)

    def scores(article: dict, *comments: list[str]) -> list[np.ndarray]:
        """For each list, [comments, 2]: log-probability and tokens."""
        brief = model.brief(Request(None, source_article(article), Guidance()), raw=True)
        found = log_likelihoods(model, brief, [text for each in comments for text in each])
        return np.split(found, np.cumsum(list(map(len, comments)))[:-1])

    # Each article is paired with the next in a shuffled order.
    rng.shuffle(rows)
    others = rows[1:] + rows[:1]
    pairs = zip(rows, others, strict=True)
    own, foreign = zip(*(scores(a, a["comments"], b["comments"]) for a, b in pairs), strict=True)
    padded = [scores(_padded(row, elsewhere, rng), row["comments"])[0] for row in rows]
    moved = np.concatenate(foreign[-1:] + foreign[:-1])  # the same comments, on another article
    plain = _perplexity(np.concatenate(own))
    report = keygist.evaluate(model, file)
    wins = [_perplexity(a) < _perplexity(b) for a, b in zip(own, foreign, strict=True)]
    return {
        "Perplexity": with_interval(report, "perplexity"),
        "Distinct-2, %": f"{report['distinct2']:.1f}",
        "Keyword hits, %": with_interval(report, "hits"),
        "Commonest output, %": f"{report['commonest']:.1f}",
        "Own article wins, %": f"{100 * np.mean(np.concatenate(own)[:, 0] > moved[:, 0]):.1f}",
        "Own comments win, %": f"{100 * np.mean(wins):.1f}",
        "Perplexity, padded": f"{_perplexity(np.concatenate(padded)) / plain - 1:+.1%}",
    }


def _perplexity(scores: np.ndarray) -> float:
    log_probability, tokens = scores.sum(0)
    return float(np.exp(-log_probability / tokens))


def _padded(row: dict, elsewhere: list[str], rng: random.Random) -> dict:
    """With the opening sentences of unrelated articles put in at random places."""
    sentences = [row["text"][start:end] for start, end in split_sentences(row["text"])]
    for text in rng.sample(elsewhere, OFF_TOPIC):
        sentences.insert(rng.randint(0, len(sentences)), text[slice(*split_sentences(text)[0])])
    return row | {"text": "".join(sentences)}
