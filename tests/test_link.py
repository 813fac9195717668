"""`dca`: its equations, its ways of training, and the job."""

import json
import random
from functools import cache

import numpy as np
import pytest
import torch
from conftest import cli, linked_stories, small_world, write_rows

import keygist
from keygist import KeygistError
from keygist.features.linked import link_in_turn, mention_order
from keygist.features.mentions import HISTORY, MentionReader, stack_mentions
from keygist.io.mentions import linked_mentions
from keygist.layers.affinity import Affinity
from keygist.models import build_network
from keygist.models.dca import discounted_returns
from keygist.runtime.folder import read_weights
from keygist.training.run import train

SMALL = {"embedding": 16, "hidden": 24, "dropout": 0, "learning_rate": 0.02, "evaluations": 2}
VARIANTS = [
    {},
    {"local": "convolution", "dynamic": "linked", "pooling": "softmax", "order": "size"},
    {"cues": False, "pooling": "mean", "shortlist": 2, "objective": "margin", "order": "random"},
    {"dynamic": "none", "objective": "reinforce", "remembered": 1},
]


@pytest.fixture(scope="module")
def linker(tmp_path_factory):
    @cache
    def folder_of(steps=60, **settings):
        folder = tmp_path_factory.mktemp("dca")
        files = [write_rows(folder / f"{n}.jsonl", linked_stories(n, n)) for n in (64, 8)]
        entities = write_rows(folder / "entities.jsonl", small_world())
        options = {"steps": steps, "entities": entities, "threads": 1, "quiet": True}
        return train("dca", *files, folder / "model", settings=SMALL | settings, **options)

    return folder_of


def accuracy(folder, tmp_path):
    """On towns that training never met."""
    rows = write_rows(tmp_path / "test.jsonl", linked_stories(30, 5, unseen=True))
    return keygist.evaluate(folder, rows)["accuracy"]


def walked(folder, rows):
    """The network, and the rows' batch with the right links as its context."""
    model, arrays, answers, numbers = keygist.load(folder), [], [], []
    for number, row in enumerate(rows):
        document, mentions = linked_mentions(row)
        reader = MentionReader(document.text, model.vocabulary)
        for mention in mentions:
            arrays.append(reader.arrays(mention, candidates := reader.candidates(mention)))
            answers.append(list(candidates).index(mention.entity))
            numbers.append(number)
    network = build_network(model.blueprint, read_weights(folder))
    batch = stack_mentions(arrays) | {"answer": np.array(answers), "document": np.array(numbers)}
    batch = network.lesson(batch, 0, False)
    return network.eval(), {name: torch.from_numpy(array) for name, array in batch.items()}


def test_the_scorer_is_the_full_softmax_for_a_small_set_and_a_dot_product_for_one_member():
    torch.manual_seed(0)
    candidates, members, real = torch.randn(1, 3, 4), torch.randn(1, 8, 4), torch.ones(1, 3) > 0

    def scores(pooling, count):
        return Affinity(4, 3, pooling)(candidates, real, members, torch.arange(8)[None] < count)

    torch.testing.assert_close(scores("top", 3), scores("softmax", 3))
    assert not torch.allclose(scores("top", 8), scores("softmax", 8))
    torch.testing.assert_close(scores("top", 1)[0], candidates[0] @ members[0, 0])
    torch.testing.assert_close(scores("mean", 2)[0], candidates[0] @ members[0, :2].mean(0))
    assert not scores("top", 0).any()


def test_a_later_mention_never_changes_an_earlier_one_and_the_first_has_no_context(linker):
    [row] = linked_stories(1, 1)
    network, batch = walked(linker(), [row])
    _, shorter = walked(linker(), [row | {"mentions": row["mentions"][:2]}])
    whole, part = (network.score(each)["candidate"] for each in (batch, shorter))
    torch.testing.assert_close(whole[:2, : part.shape[1]], part)
    *_, linked, neighbours = network.features(batch, batch["candidates"] > 0)
    assert (
        not linked[0].any() and not neighbours[0].any() and linked[1].any() and neighbours[1].any()
    )


def test_returns_are_discounted_back_from_the_end_and_a_faultless_episode_has_no_loss(linker):
    expected = [-0.18225, -0.2025, -0.225, -0.25]
    np.testing.assert_allclose(discounted_returns(np.array([0, 1, 0, 0])), expected)
    [row] = linked_stories(1, 1)
    certain = [mention | {"candidates": [mention["entity"]]} for mention in row["mentions"]]
    network, batch = walked(linker(objective="reinforce", steps=150), [row | {"mentions": certain}])
    assert not batch["returns"].any() and network(batch)["nll"] == 0


@pytest.mark.parametrize("settings", VARIANTS)
def test_candidates_permute_padding_has_no_chance_and_the_export_agrees(linker, settings):
    network, batch = walked(folder := linker(steps=3, **settings), linked_stories(3, 1))
    scores = network.score(batch)["candidate"]
    assert (
        not scores.softmax(-1)[batch["candidates"] == 0].any() and (batch["candidates"] == 0).any()
    )
    own = ("candidates", "priors", "types", "titles", "cues", "ties", "descriptions")
    turned = {name: value.flip(1) if name in own else value for name, value in batch.items()}
    torch.testing.assert_close(network.score(turned)["candidate"].flip(1), scores)
    exported = keygist.load(folder).score({name: value.numpy() for name, value in batch.items()})
    np.testing.assert_allclose(exported["candidate"], scores.detach(), atol=1e-4)


def test_the_context_holds_the_latest_distinct_links_and_the_union_of_their_neighbours(linker):
    model, seen = keygist.load(linker(steps=3, **VARIANTS[0])), []
    base = model.vocabulary.base
    entities = np.array([base.ids[name] for name in ("Alba", "Brin", "Alba", "Cora")])

    def choose(_, arrays):
        seen.append(
            {n: [base.names[i] for i in arrays[n][0] if i] for n in ("linked", "neighbours")}
        )
        return np.zeros(1, np.int64)

    settings = model.blueprint.config.network
    link_in_turn(
        [np.arange(4)], lambda at: {"candidates": entities[at, None]}, choose, base, settings
    )
    assert [each["linked"] for each in seen] == [[], ["Alba"], ["Brin", "Alba"], ["Alba", "Brin"]]
    linking = {row["entity"] for row in small_world() if {"Alba", "Brin"} & {*row["links"]}}
    assert sorted(seen[3]["neighbours"]) == sorted(linking)


def test_mention_orders():
    starts, sizes = [9, 0, 4], [2, 3, 2]
    assert mention_order(starts, sizes, "offset").tolist() == [1, 2, 0]
    assert mention_order(starts, sizes, "size").tolist() == [2, 0, 1]
    drawn = {tuple(mention_order(starts, sizes, "random", seed)) for seed in range(40)}
    assert len(drawn) == 6


@pytest.mark.parametrize(
    "settings", [{}, {"objective": "margin"}, {"objective": "reinforce", "steps": 150}]
)
def test_it_learns_to_use_earlier_links(linker, tmp_path, settings):
    assert accuracy(linker(**settings), tmp_path) == 100


def test_the_local_scorer_alone_cannot(linker, tmp_path):
    assert accuracy(linker(dynamic="none"), tmp_path) < 90


def test_a_training_document_does_not_see_its_own_answers(linker):
    vocabulary = keygist.load(linker()).vocabulary
    document, mentions = linked_mentions(linked_stories(64, 64)[0])
    used, trained = (MentionReader(document.text, vocabulary, own) for own in ([], mentions))
    counts = [
        np.expm1(2 * reader.arrays(mentions[0], used.candidates(mentions[0]))["cues"][0, :HISTORY])
        for reader in (used, trained)
    ]
    np.testing.assert_allclose((counts[0] - counts[1])[[0, 2]], 1, atol=1e-3)


def test_references_are_not_read_and_order_and_batch_do_not_matter(linker):
    rows = linked_stories(6, 9, unseen=True)
    expected = [[mention["entity"] for mention in row["mentions"]] for row in rows]
    for row in rows:
        row["mentions"] = [mention | {"entity": 7} for mention in reversed(row["mentions"])]
    batch = keygist.link(rows, model=linker())
    assert [[each.entity for each in reversed(r.output)] for r in batch] == expected
    assert [keygist.link(row, model=linker()).output for row in rows] == [r.output for r in batch]


def test_raw_text_is_searched_for_names_and_aliases(linker):
    text = "Then Ada Quill left BRIN for Port 7, the harbour. It rained. Quill 到了布林。"
    found = [
        (text[each.start : each.end], each.entity)
        for each in keygist.link(text, model=linker()).output
    ]
    assert found == [
        ("Ada Quill", "Ada Quill"),
        ("BRIN", "Brin"),
        ("Port 7", "Port 7 (Brin)"),
        ("Quill", "Ada Quill"),
        ("布林", "Brin"),
    ]
    assert keygist.link("", model=linker()).output == []


def test_given_mentions_may_be_names_or_bring_their_own_candidates(linker):
    mentions = ["Zed", {"Start": 0, "End": 4}, {"mention": "Zed", "candidates": ["Zed (poet)"]}]
    result = keygist.link({"text": "Alba and Zed", "mentions": mentions}, model=linker())
    assert result.to_dict()["output"] == [
        {"start": 9, "end": 12, "entity": None},
        {"start": 0, "end": 4, "entity": "Alba"},
        {"start": 9, "end": 12, "entity": "Zed (poet)"},
    ]


@pytest.mark.parametrize(
    ("mention", "message"),
    [
        ({"start": 3, "end": 99}, "must mark a part of the text"),
        ({"start": 1, "end": 4, "mention": "Alba"}, "the text has 'lba' there"),
        ("Brin", "'Brin' is not in the text"),
        (7, "expected an object or a name"),
        ({"mention": "Alba", "candidates": [{"entity": "A", "prior": "nan"}]}, "`prior` must be"),
    ],
)
def test_a_bad_mention_is_named_and_the_other_rows_go_on(linker, mention, message):
    bad, good = keygist.link([{"text": "Alba", "mentions": [mention]}, "Alba"], model=linker())
    assert bad.error.startswith("row 1: mention 1: ") and message in bad.error
    assert str(good) == "Alba"


def test_a_new_base_from_a_spreadsheet_with_the_users_own_vectors(linker, tmp_path):
    lines = [f"{row['entity']},{';'.join(row['links'])}" for row in small_world()]
    (tmp_path / "base.csv").write_text("\n".join(["Our base", "Entity,Links", *lines, "Zed,Alba"]))
    numbers = " ".join(str(random.Random(n).random()) for n in range(16))
    (tmp_path / "vectors.txt").write_text(f"2 16\nENTITY/Ada_Quill {numbers}\nvisited {numbers}\n")
    rows = write_rows(tmp_path / "rows.jsonl", linked_stories(8, 1))
    options = {"steps": 1, "entities": tmp_path / "base.csv", "quiet": True}
    tuned = train("dca", rows, rows, tmp_path / "tuned", start_from=linker(), **options)
    assert str(keygist.link("Zed", model=tuned)) == "Zed" and accuracy(tuned, tmp_path) == 100
    settings = SMALL | {"vectors": str(tmp_path / "vectors.txt")}
    model = keygist.load(
        own := train("dca", rows, rows, tmp_path / "own", settings=settings, **options)
    )
    weights = read_weights(own)
    ada = weights["entity_vectors"][model.vocabulary.base.ids["Ada Quill"]]
    assert ada @ weights["word_vectors"][model.vocabulary.ids["visited"]] == pytest.approx(1)
    write_rows(twice := tmp_path / "twice.jsonl", [{"entity": "A"}] * 2)
    with pytest.raises(KeygistError, match="row 2: 'A' is listed twice"):
        train("dca", rows, rows, tmp_path / "bad", **options | {"entities": twice})


def test_the_commands(linker, tmp_path):
    rows = write_rows(tmp_path / "rows.jsonl", linked_stories(8, 1))
    trained = cli(
        "train", "dca", "--train", rows, "--dev", rows, "--out", tmp_path / "m", "--minutes", 0.01
    )
    assert trained.returncode == 0, trained.stderr
    assert cli("link", "--model", tmp_path / "m", stdin="To Alba.").stdout == "Alba\n"
    line = cli("link", "--model", linker(), "--json", stdin="To Alba.").stdout
    assert json.loads(line)["output"] == [{"start": 3, "end": 7, "entity": "Alba"}]
    assert "--entities" in cli("link", stdin="Alba").stderr
