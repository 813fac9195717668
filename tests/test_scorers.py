"""`global-local`, `extractive` and `ranker`: their equations, and training them."""

import random
from functools import cache

import numpy as np
import pytest
import torch
from conftest import THINGS, TINY, shop_rows, write_rows

import keygist
from keygist import KeygistError
from keygist.config import NetworkSettings
from keygist.features.sentences import sentence_tables
from keygist.features.tables import BUCKETS, concatenate
from keygist.features.vocabulary import SPECIALS, Vocabulary
from keygist.layers.tables import History
from keygist.models import build_network
from keygist.models.global_local import GlobalLocal
from keygist.runtime.folder import Blueprint, read_weights
from keygist.text.document import Document, joined
from keygist.text.outline import outline
from keygist.training.labels import label_phrases, label_sentences
from keygist.training.run import train
from keygist.training.trainer import Trainer

WORDS = "ash birch cedar elm fir oak yew".split()
VOCABULARY = Vocabulary([*SPECIALS, *WORDS], len(SPECIALS))
THREE_SECTIONS = joined([("A", "Ash. Birch."), ("B", "Cedar. Elm. Fir."), ("C", "Oak. Yew.")])
SMALL = {"embedding": 16, "hidden": 16, "batch_size": 8, "learning_rate": 0.02, "dropout": 0.0}
VARIANTS = {
    "extractive": ("extractive", {}),
    "ranker": ("ranker", {}),
    "concat": ("global-local", {}),
    "attentive": ("global-local", {"decoder": "attentive"}),
    **{name: ("global-local", {"context": name}) for name in ("local", "global", "none")},
}


def tensors(*documents):
    shapes = map(outline, documents)
    tables = [sentence_tables(shape, shape.sentences, VOCABULARY).arrays for shape in shapes]
    return {name: torch.from_numpy(array) for name, array in concatenate(tables).items()}


def network(**settings):
    torch.manual_seed(0)
    return GlobalLocal(NetworkSettings(embedding=4, hidden=6, **settings), VOCABULARY).eval()


def test_local_context_is_a_difference_of_states_and_sums_to_the_global_one():
    encoded = network().encode(tensors(THREE_SECTIONS))
    f, b = (torch.cat([torch.zeros(1, 3), half]) for half in encoded["sentence"].chunk(2, 1))
    torch.testing.assert_close(encoded["local"][1], torch.cat([f[5] - f[2], b[3] - b[6]]))
    torch.testing.assert_close(encoded["global"][0], torch.cat([f[7], b[1]]))
    torch.testing.assert_close(encoded["local"].sum(0), encoded["global"][0])


@pytest.mark.parametrize("decoder", ["concat", "attentive"])
def test_a_batch_scores_each_document_as_if_alone(decoder):
    model, short = network(decoder=decoder), Document("Oak elm. Unheard words.")
    alone = [model.score(tensors(each))["sentence"] for each in (short, THREE_SECTIONS)]
    together = model.score(tensors(short, THREE_SECTIONS))["sentence"]
    torch.testing.assert_close(together, torch.cat(alone))


def test_the_attentive_score_depends_on_the_sentence():
    model = network(decoder="attentive")
    model.score(tensors(THREE_SECTIONS))["sentence"].sum().backward()
    assert model.from_sentence.weight.grad.abs().max() > 1e-6


def test_positives_are_weighted():
    model, batch = network(), tensors(Document("Ash. Birch. Cedar. Elm."))
    for parameter in model.output[-1].parameters():
        torch.nn.init.zeros_(parameter)
    model.positive_weight.fill_(3)
    loss = model(batch | {"sentence.label": torch.tensor([1.0, 0, 0, 0])})["nll"]
    assert loss.item() == pytest.approx(4.1589, abs=1e-4)


@pytest.mark.parametrize(
    ("text", "summary", "labels"),
    [
        ("Ash grows. Birch bends. Cedar stands. Elm fell.", "Elm fell. Birch bends.", [0, 1, 0, 1]),
        ("Oak. Ash grows. Ash grows.", "Ash grows.", [0, 1, 0]),
        ("湖水很清。大桥修好了。", "大桥修好", [0, 1]),
    ],
)
def test_oracle_labels(text, summary, labels):
    [example] = label_sentences(Document(text), [summary], VOCABULARY)
    assert example["sentence.label"].tolist() == labels


def test_history_leaves_out_the_document_being_learnt():
    history = History("word", usual_rate=0.5, doubt=1)
    history.counts[7] = torch.tensor([5, 2])
    batch = {
        "word.buckets": torch.tensor([[7], [7], [BUCKETS["word"] - 1]]),
        "word.document": torch.tensor([0, 0, 0]),
    }
    history.counts[-1, 0] = 1
    batch["word.label"] = torch.tensor([1.0, 0, 0])
    assert history.eval()(batch)[0, 0].exp().item() == pytest.approx(5 / 6)
    assert history.train()(batch)[:, 0].exp().tolist() == pytest.approx([3 / 4, 3 / 4, 1])


def market_rows(count, seed):
    """The sentence about a sale is the summary wherever it stands; the thing sold, the keyword."""
    rng, rows = random.Random(seed), []
    for _ in range(count):
        thing, *others = rng.sample(THINGS, 4)
        sentences = [
            f"Mira sold the {thing}.",
            *(f"{rng.choice(WORDS).title()} hid {o}." for o in others),
        ]
        row = {"summary": sentences[0], "keywords": [thing]}
        rng.shuffle(sentences)
        rows.append(row | {"text": " ".join(sentences)})
    return rows


@pytest.fixture(scope="module")
def market(tmp_path_factory):
    folder = tmp_path_factory.mktemp("market")
    return [
        write_rows(folder / f"{seed}.jsonl", market_rows(size, seed))
        for seed, size in enumerate((80, 12))
    ]


def fit(variant, files, out, **options):
    architecture, extra = VARIANTS[variant]
    settings = SMALL | extra | options.pop("settings", {})
    return train(
        architecture, *files, out, steps=50, settings=settings, threads=1, quiet=True, **options
    )


@pytest.fixture(scope="module")
def scorer(market, tmp_path_factory):
    return cache(lambda variant: fit(variant, market, tmp_path_factory.mktemp(variant) / "model"))


@pytest.mark.parametrize("variant", VARIANTS)
def test_it_learns_and_its_graph_agrees_with_pytorch(scorer, market, variant):
    folder = scorer(variant)
    options, metric = ({"top": 1}, "f1") if variant == "ranker" else ({"sentences": 1}, "rouge2")
    report = keygist.evaluate(folder, market[1], **options)
    assert report[metric] == 100 > report["baseline"][metric]

    blueprint, row = Blueprint.read(folder), market_rows(1, 5)[0]
    document = joined([("Results", row["text"] + " Zebras ran."), ("", "Fog came. " * 9)])
    label, gold = (
        (label_phrases, row["keywords"]) if variant == "ranker" else (label_sentences, ["Fog"])
    )
    [tables] = label(document, gold, blueprint.vocabulary)
    model = build_network(blueprint, read_weights(folder)).eval()
    expected = model.score({name: torch.from_numpy(array) for name, array in tables.items()})
    for name, logits in keygist.load(folder).score(tables).items():
        np.testing.assert_allclose(logits, expected[name].detach(), atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("variant", ["extractive", "ranker", "attentive"])
def test_a_resumed_run_equals_an_undisturbed_one(market, tmp_path, monkeypatch, variant):
    settings = {"dropout": 0.2}
    whole = fit(variant, market, tmp_path / "whole", settings=settings)
    update = Trainer.update

    def crashing(trainer, *arguments):
        if trainer.progress.step == 23:
            raise KeyboardInterrupt
        return update(trainer, *arguments)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("keygist.training.loop.CHECKPOINT_SECONDS", 0)
        patch.setattr(Trainer, "update", crashing)
        fit(variant, market, tmp_path / "resumed", settings=settings)
    resumed = fit(variant, market, tmp_path / "resumed", settings=settings)
    np.testing.assert_equal(read_weights(resumed), read_weights(whole))


def test_a_bundled_ranker_is_fine_tuned_from_a_spreadsheet(tmp_path):
    lines = [f"{row['text']};{row['keywords'][0]}, zebra" for row in market_rows(200, 3)]
    (tmp_path / "a.csv").write_text("\n".join(["Body;Tags", *lines]))
    names = {"text_field": "body", "summary_field": "tags"}
    files = tmp_path / "a.csv", tmp_path / "a.csv"
    out = train(
        "ranker",
        *files,
        tmp_path / "m",
        steps=60,
        start_from="keywords-en",
        threads=1,
        quiet=True,
        **names,
    )
    before, after = (
        keygist.evaluate(m, files[0], top=1, **names)["precision"] for m in ("keywords-en", out)
    )
    assert after > 90 > before


def test_given_word_vectors_stay_fixed(market, tmp_path):
    (tmp_path / "vectors.txt").write_text("2 16\nsold" + " 0.5" * 16 + "\nzebra" + " 1" * 16 + "\n")
    folder = fit(
        "concat", market, tmp_path / "m", settings={"vectors": str(tmp_path / "vectors.txt")}
    )
    table = read_weights(folder)["embedding.weight"]
    assert table[Blueprint.read(folder).vocabulary.ids["sold"]].tolist() == [0.5] * 16
    assert table.sum() == 8


def test_rows_without_a_reference_are_an_error_unless_asked_for(market, tmp_path):
    rows = write_rows(tmp_path / "a.jsonl", [*market_rows(9, 0), {"text": "Zebra zebra."}])
    with pytest.raises(KeygistError, match="row 10: no `summary`"):
        fit("extractive", (rows, market[1]), tmp_path / "m")
    folder = fit(
        "extractive", (rows, market[1]), tmp_path / "m", settings={"unlabelled_rows": True}
    )
    assert "zebra" in Blueprint.read(folder).vocabulary.ids


@pytest.mark.parametrize("preamble", ["", "Share this page.\n" * 30])
def test_a_generator_condenses_when_the_dev_set_gains_by_it(tmp_path, preamble):
    rows = [row | {"text": preamble + row["text"]} for row in shop_rows(400, 1)]
    files = write_rows(tmp_path / "a.jsonl", rows), write_rows(tmp_path / "b.jsonl", rows[:16])
    settings = TINY | {"window": 16}
    folder = train(
        "pointer", *files, tmp_path / "m", steps=160, settings=settings, threads=1, quiet=True
    )
    text = preamble + "Today Zorbin sold some kites."
    result = keygist.summarize(text, model=folder)
    assert Blueprint.read(folder).config.text.condense == result.condensed == bool(preamble)
    assert result.output == "Zorbin sells kites"
    assert text[result.spans[0].source_start :].startswith("Zorbin")
