import json
import os
import pickle
import shutil
import subprocess
import sys
import threading
from functools import cache
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest
import torch
from checkpoints import FAMILIES, LIBRARY, TEXTS, make_checkpoint
from conftest import CHINESE, ENGLISH, cli, write_rows

import keygist
from keygist import KeygistError
from keygist.pretrained import composing
from keygist.pretrained.cache import converted
from keygist.pretrained.conversion.graph import GraphWriter, quantise
from keygist.pretrained.engine import Engine, Session
from keygist.pretrained.tree import Tree
from keygist.text.sentences import split_sentences
from keygist.text.words import comparable, find_phrase

T5 = "google-t5/t5-small"


@pytest.fixture(scope="module", autouse=True)
def own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("KEYGIST_CACHE", str(folder := tmp_path_factory.mktemp("cache")))
        yield folder / "pretrained"


@pytest.fixture(scope="module", autouse=True)
def one_thread():
    """Two threads collapse beside another test process."""
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("keygist.pretrained.model._MOST_THREADS", 1)
        yield
    torch.set_num_threads(before)


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    """For a family: its folder, and its model and tokenizer as transformers runs them."""

    @cache
    def checkpoint(family):
        folder = tmp_path_factory.mktemp(family)
        return folder, *make_checkpoint(family, folder)

    return checkpoint


@pytest.fixture(scope="module")
def summarize(own_cache):
    try:
        model = keygist.load(T5)
    except KeygistError as error:
        if "cannot reach" not in str(error):
            raise
        pytest.skip(str(error))
    return lambda text, **options: keygist.summarize(text, model=model, threads=1, **options)


def has(text, phrase):
    return find_phrase(comparable(str(text)), comparable(phrase)) >= 0


def tree_of(folder, source, precision):
    graphs = Engine(converted(folder, "", precision)).graphs(1)
    return Tree(graphs.step, graphs.encode(source))


@pytest.mark.parametrize("family", FAMILIES)
def test_a_converted_model_gives_the_logits_of_transformers(tiny, family):
    folder, model, tokenizer = tiny(family)
    source, written = tokenizer(ENGLISH[:150])["input_ids"], list(range(10, 40))
    with torch.no_grad():
        expected = model(torch.tensor([source]), decoder_input_ids=torch.tensor([written])).logits
    for precision, share in ("float32", 1e-4), ("int8", 0.15):
        tree = tree_of(folder, source, precision)
        found = [tree.logits([node], lambda _: [])[0] for node in tree.root.follow(written)[1:]]
        assert np.abs(found - expected[0].numpy()).mean() < share * expected.std()


@pytest.mark.parametrize("family", FAMILIES)
def test_raw_output_is_that_of_generate(tiny, family):
    folder, model, tokenizer = tiny(family)
    texts = [text[:60].strip() for text in TEXTS if len(text) > 60][:4]
    results = keygist.summarize(texts, model=keygist.load(folder, precision="float32"), raw=True)
    compared = 0
    for text, result in zip(texts, results, strict=True):
        [ids] = model.generate(torch.tensor([tokenizer(text)["input_ids"]]))
        if expected := "".join(tokenizer.decode(ids, skip_special_tokens=True).split()):
            assert "".join(result.output.split()).lstrip("#") == expected.lstrip("#")
            compared += 1
    assert compared > 1


def test_a_token_scores_the_same_whatever_is_read_with_it(tiny):
    folder, source, written = tiny("bart")[0], list(range(5, 90)), list(range(100, 140))
    alone, together = (tree_of(folder, source, "int8") for _ in range(2))

    def guess(node):
        ahead = written[len(node.tokens) :][:5]
        return [*node.follow([7, 8])[1:], *node.follow(ahead)[1:]]

    for one, other in zip(*(t.root.follow(written)[1:] for t in (alone, together)), strict=True):
        expected = alone.logits([one], lambda _: [])
        assert np.array_equal(together.logits([other], guess), expected)


def test_int8_weights_cannot_overflow_sixteen_bits():
    weight = np.random.default_rng(0).normal(size=(50, 64)).astype(np.float32)
    weight[0] = 1
    levels, scales = quantise(weight)
    products = 255 * levels.astype(int).reshape(50, -1, 2)  # each input is 255 or 0 at worst
    assert np.abs([products.clip(0).sum(-1), products.clip(max=0).sum(-1)]).max() < 2**15
    assert np.abs(levels * scales[:, None] - weight).max() <= 0.501 * scales.max()


@pytest.mark.parametrize("family", ["bart", "chinese-bart", "mt5", "marian"])
@pytest.mark.parametrize(
    ("text", "required", "avoided"), [(ENGLISH, "Bergen", "ferry"), (CHINESE, "通车", "大桥")]
)
def test_guidance_holds_even_for_a_model_that_knows_nothing(tiny, family, text, required, avoided):
    result = keygist.summarize(
        text, model=tiny(family)[0], require=required, avoid=avoided, chars=90
    )
    assert has(result, required) and not has(result, avoided) and len(result.output) <= 90
    assert not result.unmet and not {"<", "\ufffd"} & set(result.output)
    for span in result.spans:
        copied = result.output[span.start : span.end]
        assert comparable(copied) == comparable(text[span.source_start : span.source_end])


def test_a_summary_with_its_spans(summarize):
    result = summarize(LIBRARY)
    assert has(result, "libraries") and result.output.endswith(".") and " ." not in result.output
    assert not (result.condensed or result.cut or result.fallback)
    assert sum(span.end - span.start for span in result.spans) > 0.8 * len(result.output)
    for span in result.spans:
        copied = result.output[span.start : span.end]
        assert copied.lower() == LIBRARY[span.source_start : span.source_end].lower()


def test_guessing_saves_passes_and_changes_nothing(summarize, monkeypatch):
    calls, run = [], Session.__call__
    monkeypatch.setattr(Session, "__call__", lambda *given: calls.append(1) or run(*given))
    guessed, passes = summarize(LIBRARY), len(calls)
    monkeypatch.setattr(composing, "_LEAST_CHANCE", 2.0)
    assert summarize(LIBRARY) == guessed
    assert len(calls) - passes > 2 * passes


def test_a_required_phrase_comes_in_its_own_sentence(summarize):
    assert not has(summarize(LIBRARY), "last bus")
    result = summarize(LIBRARY, require=["last bus", ["no such thing", "door counters"]])
    assert has(result, "two branches reported that the last bus leaves")
    assert has(result, "door counters recorded every visit") and not result.fallback


@pytest.mark.parametrize("phrase", ["Zorblat Quill", "图书馆"])
def test_a_required_phrase_that_the_source_or_the_model_lacks(summarize, phrase):
    result = summarize(ENGLISH, require=phrase)
    assert phrase in result.output and result.fallback == (not phrase.isascii())


def test_what_cannot_fit_is_listed(summarize):
    result = summarize(ENGLISH, require=["diesel ferries", "Fjordvik Lines"], words=3)
    assert has(result, "diesel ferries") and result.unmet == ["Fjordvik Lines"]


@pytest.mark.parametrize("beam", [1, 3])
def test_avoid_and_count(summarize, beam):
    assert has(summarize(ENGLISH, beam=beam), "million")
    result = summarize(ENGLISH, avoid=["Million", "300 jobs"], beam=beam, count=beam)
    outputs = {result.output, *result.alternatives}
    assert len(outputs) == beam and not result.fallback
    assert not any(has(each, word) for each in outputs for word in ("million", "300 jobs"))


def test_limits_end_on_a_sentence_or_are_flagged(summarize):
    whole = summarize(LIBRARY).output
    first = whole[: split_sentences(whole)[0][1]]
    assert first != whole == summarize(LIBRARY, words=500).output
    for limit in {"sentences": 1}, {"words": len(first.split()) + 2}, {"chars": len(first)}:
        result = summarize(LIBRARY, **limit)
        assert (result.output, result.cut) == (first, False)
    assert str(keygist.headline(LIBRARY, model=T5, threads=1)) == first
    short = summarize(LIBRARY, words=4)
    assert short.cut and 0 < len(short.output.split()) <= 4 and first.startswith(short.output)


def test_a_full_stop_inside_a_sentence_does_not_end_it(summarize):
    text = "Dr. Vale paid $3.50 for the U.S. ferry ticket on Monday. She then left the pier."
    result = summarize(text, sentences=1)
    assert has(result, "Dr. Vale paid $3.50") and result.output.endswith("ticket.")


def test_short_and_empty_texts_are_not_padded(summarize):
    results = summarize(["The shop is shut.", "", " \n", "..."])
    assert [comparable(each.output) for each in results] == ["the shop is shut.", "", "", ""]


def test_focus_steers_and_a_foreign_one_changes_nothing(summarize):
    plain, focused = summarize(LIBRARY), summarize(LIBRARY, focus=["heating", "cost"])
    assert has(focused, "cost") and not has(plain, "cost") and not focused.condensed
    assert summarize(LIBRARY, focus="zorblat") == plain


@pytest.mark.parametrize("filler", ["Nothing changed on day {}. ", "word{} "])
def test_a_long_text_is_condensed_and_says_so(summarize, filler):
    text = "".join(map(filler.format, range(600))) + "\nThe dam opened."
    result = summarize(text, require="dam", words=12)
    assert result.condensed and has(result, "dam")
    assert any(has(text[span.source_start : span.source_end], "dam") for span in result.spans)


def test_the_command_needs_neither_torch_nor_the_network_once_converted(summarize):
    code = (
        "import sys; from keygist.cli.main import main;"
        "main(['summarize', '--threads', '1', '--model', sys.argv[1]]);"
        "assert not {'torch', 'transformers', 'huggingface_hub'} & set(sys.modules)"
    )
    done = subprocess.run(
        [sys.executable, "-c", code, T5], input=ENGLISH, capture_output=True, encoding="utf-8"
    )
    assert (done.stdout, done.stderr) == (f"{summarize(ENGLISH)}\n", "")


def test_other_jobs(summarize, tmp_path):
    rows = write_rows(tmp_path / "rows.jsonl", [{"text": ENGLISH, "summary": ENGLISH[:150]}])
    assert keygist.evaluate(T5, rows, threads=1)["rouge1"] > 30
    with pytest.raises(KeygistError, match="is for `summarize`, not `keywords`"):
        keygist.keywords(ENGLISH, model=T5)
    with pytest.raises(KeygistError, match="keygist's own models"):
        keygist.explain(ENGLISH, model=T5)


@pytest.fixture
def copy(tiny, tmp_path):
    return shutil.copytree(tiny("bart")[0], tmp_path / "copy")


def change(path, **settings):
    path.write_text(json.dumps(json.loads(path.read_text()) | settings))


def test_a_changed_folder_is_converted_again(copy, own_cache, capsys):
    assert keygist.load(copy).manifest.generation.num_beams == 4
    assert capsys.readouterr().err.count("keygist: converted") == 1
    change(copy / "generation_config.json", num_beams=2)
    change(copy / "config.json", task_specific_params={"summarization": {"prefix": "sum: "}})
    generation = keygist.load(copy).manifest.generation
    assert (generation.num_beams, generation.prefix) == (2, "sum: ")


def test_a_failed_conversion_leaves_nothing(copy, own_cache, monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    before = {path for path in own_cache.glob("*") if path.is_dir()}
    with monkeypatch.context() as patch, pytest.raises(KeygistError, match="KEYGIST_CACHE"):
        patch.setattr(GraphWriter, "save", full)
        keygist.load(copy)
    assert {path for path in own_cache.glob("*") if path.is_dir()} == before
    assert keygist.summarize(ENGLISH, model=copy).output


def test_old_weights_load_and_a_checkpoint_runs_no_code(tiny, copy):
    class Marker:
        def __reduce__(self):
            return os.mkdir, (str(copy / "ran"),)

    (copy / "model.safetensors").unlink()
    (copy / "own.py").write_text(f"import os; os.mkdir({str(copy / 'ran')!r})")
    change(copy / "config.json", auto_map={"AutoModelForSeq2SeqLM": "own.Model"})
    (copy / "pytorch_model.bin").write_bytes(pickle.dumps(Marker()))
    with pytest.raises(KeygistError, match="cannot convert"):
        keygist.load(copy)
    folder, model, _ = tiny("bart")
    torch.save(model.state_dict(), copy / "pytorch_model.bin")
    ours, expected = (keygist.summarize(ENGLISH, model=m, raw=True) for m in (copy, folder))
    assert ours == expected and not (copy / "ran").exists()


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda f: (f / "config.json").write_text('{"model_type": "gpt2"}'), "no encoder-decoder"),
        (lambda f: change(f / "config.json", model_type="led"), "one of the families bart"),
        (lambda f: change(f / "config.json", encoder_layers=3), "lacks 16 weights"),
        (lambda f: (f / "model.safetensors").write_bytes(b"cut short"), "cannot convert"),
        (lambda f: [p.unlink() for p in f.glob("[tvm][oe][kcr]*")], "tokenizer"),
    ],
)
def test_an_unusable_folder_gets_one_line(copy, damage, message):
    damage(copy)
    with pytest.raises(KeygistError, match=message) as raised:
        keygist.load(copy)
    assert "\n" not in str(raised.value)


def test_a_missing_extra_is_named(copy, monkeypatch):
    monkeypatch.delitem(sys.modules, "keygist.pretrained.cache")
    monkeypatch.setitem(sys.modules, "platformdirs", None)
    with pytest.raises(KeygistError, match=r"pip install 'keygist\[pretrained\]'"):
        keygist.load(copy)


class EmptyHub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.send_response(404)
        self.send_header("X-Error-Code", "RepoNotFound")
        self.end_headers()


@pytest.mark.parametrize(("offline", "advice"), [("0", "Check the name"), ("1", "connect once")])
def test_an_unknown_name_and_no_network(tmp_path, offline, advice):
    with HTTPServer(("127.0.0.1", 0), EmptyHub) as hub:
        threading.Thread(target=hub.serve_forever, args=[0.01], daemon=True).start()
        env = {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}", "HF_HUB_OFFLINE": offline}
        env = os.environ | env | {"HF_HOME": str(tmp_path), "NO_PROXY": "127.0.0.1"}
        done = cli("summarize", "--model", "nobody/nothing", stdin=ENGLISH, env=env)
        hub.shutdown()
    assert done.returncode == 1 and advice in done.stderr and done.stderr.count("\n") == 1


def test_a_mistyped_path_is_not_taken_for_a_name(tmp_path, monkeypatch):
    (tmp_path / "runs").mkdir()
    monkeypatch.chdir(tmp_path)
    with pytest.raises(KeygistError, match="give a folder"):
        keygist.load("runs/mine")
