"""The recipe for the full corpora, on miniatures laid out as the real ones are."""

import gzip
import hashlib
import subprocess
import sys

import pytest
from conftest import ROOT

import keygist
from keygist.training.settings import make_config, read_overrides

STORY = "(Wire) -- The ferry sank.\n\nAll were saved.\n\n"
STORY += "@highlight\n\nFerry sinks\n\n@highlight\n\nNo one hurt!\n"


def converted(corpus, folder, files):
    for name, text in files.items():
        (path := folder / "raw" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(gzip.compress(text.encode()) if name.endswith(".gz") else text.encode())
    command = [sys.executable, ROOT / "recipes/corpora.py", corpus, folder / "raw", folder / "out"]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        return done.stderr
    splits = (keygist.read(folder / f"out/{split}.jsonl") for split in ("train", "dev", "test"))
    return [[(row["text"], row["summary"]) for row in rows] for rows in splits]


@pytest.mark.parametrize("encode", [str.encode, lambda s: s.replace("\n", "\r\n").encode("utf-16")])
def test_a_story_is_an_article_and_its_highlights(tmp_path, encode):
    (tmp_path / "a.story").write_bytes(encode(STORY))
    [row] = keygist.read(tmp_path)
    assert row["text"].split() == "(Wire) -- The ferry sank. All were saved.".split()
    assert row["summary"] == "Ferry sinks.\nNo one hurt!"


def test_gigaword(tmp_path):
    files = {
        "train/train.article.txt.gz": "<unk> won ## seats .\nno title here\n",
        "train/train.title.txt.gz": "<unk> wins\n\n",
        "train/valid.article.filter.txt": "rain fell .\n",
        "train/valid.title.filter.txt": "rain falls\n",
        "DUC2004/input.txt": "not this one\n",
        "Giga/input.txt": "UNK\n",
        "Giga/task1_ref0.txt": "talks end\n",
    }
    assert converted("gigaword", tmp_path, files) == [
        [("UNK won ## seats .", "UNK wins")],
        [("rain fell .", "rain falls")],
        [("UNK", "talks end")],
    ]


def test_lcsts_keeps_rated_texts_out_of_training(tmp_path):
    def part(*records):
        return "".join(
            f"<doc id={number}>\n{f'<human_label>{score}</human_label>' if score else ''}\n"
            f"<summary>\n题目\n</summary>\n<short_text>\n{text}\n</short_text>\n</doc>\n"
            for number, (text, score) in enumerate(records)
        )

    files = {
        "DATA/PART_I.txt": part(("桥修好了", 0), ("湖水很清", 0), ("门开了", 0), ("下雪了", 0)),
        "DATA/PART_II.txt": part(("湖水很清", 3), ("门开了", 2)),
        "DATA/PART_III.txt": part(("下雪了", 5), ("起风了", 1)),
    }
    texts = [[text for text, _ in rows] for rows in converted("lcsts", tmp_path, files)]
    assert texts == [["桥修好了"], ["湖水很清"], ["下雪了"]]


def test_cnndm_is_split_by_its_lists_of_addresses(tmp_path):
    stories = {
        "a": STORY,
        "b": "@highlight\n\nNo article",
        "c": STORY,
        "d": "Fog.\n@highlight\nFog",
    }
    files = {
        f"cnn/stories/{hashlib.sha1(k.encode()).hexdigest()}.story": v for k, v in stories.items()
    }
    files |= {"all_train.txt": "a\nb\n", "all_val.txt": "c\n"}
    assert "has no all_test.txt" in converted("cnndm", tmp_path, files)
    train, dev, test = converted("cnndm", tmp_path, {"all_test.txt": "d\n"})
    assert train == dev and test == [("Fog.", "Fog.")]
    assert ".story, for e" in converted("cnndm", tmp_path, {"all_test.txt": "e\n"})


@pytest.mark.parametrize(
    ("corpus", "architecture", "window"),
    [("gigaword", "abs", 100), ("lcsts", "cgu", 160), ("cnndm", "kign", 400)],
)
def test_a_corpus_recipe_goes_with_a_preset(corpus, architecture, window):
    settings = read_overrides(ROOT / f"recipes/{corpus}.toml", [])
    assert make_config(architecture, "en", None, settings, "paper").text.window == window
