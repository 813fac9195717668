"""The service, as a client meets it."""

import json
import signal
import socket
import urllib.error
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import psutil
import pytest
from conftest import (
    CHINESE,
    ENGLISH,
    ROOT,
    TINY,
    cli,
    linked_stories,
    people,
    posts,
    shop_rows,
    small_world,
    write_rows,
)
from prometheus_client.parser import text_string_to_metric_families
from serving import serving, wait_until

import keygist
from keygist.training.run import train

FIXTURE = ROOT / "tests/fixtures/format-1"
LONG = " ".join(row["text"] for row in shop_rows(3000, 1))  # over the size of an ordinary request
PAIR = {"sentences": ["卖船", "买茶"], "target": ["Sells boats.", "Buys tea."]}


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    """By job. They are barely trained, since only the service's part is under test."""
    folder = tmp_path_factory.mktemp("served")
    entities = write_rows(folder / "entities.jsonl", small_world())
    writer = TINY | {"max_output": 8, "output_layer": "float32"}
    layers = {"heads": 2, "encoder_layers": 1, "decoder_layers": 1}
    plans = {
        "describe": ("table2text", people(20, 1), {"settings": writer}),
        "comment": ("graph2seq", posts(20, 1), {"settings": writer}),
        "translate": ("hm-gdc", [PAIR] * 20, {"settings": writer | layers}),
        "link": ("dca", linked_stories(20, 1), {"entities": entities, "settings": {"hidden": 8}}),
    }
    for job, (architecture, rows, options) in plans.items():
        file = write_rows(folder / f"{job}.jsonl", rows)
        train(architecture, file, file, folder / job, steps=2, threads=1, quiet=True, **options)
    return {job: folder / job for job in plans}


@pytest.fixture(scope="module")
def service(models):
    named = [f"--model={folder}" for folder in models.values()]
    limits = "--workers=1", "--queue=12", "--max-body=1", "--allow-host=gist.test"
    with serving(*named, *limits) as running:
        yield running


def metric(service, name, **labels):
    families = text_string_to_metric_families(service.get("/metrics").text)
    samples = (sample for family in families for sample in family.samples)
    return sum(s.value for s in samples if s.name == name and labels.items() <= s.labels.items())


def workers(service):
    """The ordinary one, then the heavy one."""
    return sorted(psutil.Process(service.process.pid).children(), key=psutil.Process.nice)


@contextmanager
def held_up(worker):
    """So that requests pile up however fast the machine is. Yields a pool to send them from."""
    with ThreadPoolExecutor(20) as pool:
        worker.suspend()
        try:
            yield pool
        finally:
            worker.resume()


@pytest.mark.parametrize(
    ("job", "row", "options"),
    [
        ("headline", {"id": "a", "text": ENGLISH, "require": [["Oslo", "Bergen"]]}, {"count": 2}),
        ("headline", {"Text": "🙂" + CHINESE, "summary": 3, "avoid": "通车"}, {"chars": 14}),
        ("summarize", {"sections": [{"text": ENGLISH}], "focus": ["jobs"]}, {"sentences": 1}),
        ("summarize", {"text": ""}, {}),
        ("keywords", {"text": CHINESE, "title": "大桥"}, {"top": 3, "stop": ["青川"]}),
        ("keywords", {"text": ENGLISH}, {"method": "textrank"}),
        ("describe", people(1, 7)[0], {"require_field": ["birthYear"]}),
        ("comment", posts(1, 7)[0], {"seed": 3, "temperature": 1}),
        ("translate", PAIR, {"glossary": {"船": "ships"}}),
        ("link", linked_stories(1, 7)[0], {}),
    ],
)
def test_every_job_answers_as_the_library_does(service, models, job, row, options):
    reply = service.post(f"/v1/{job}", json=row | options)
    expected = getattr(keygist, job)(row, model=models.get(job), **options)
    assert (reply.status_code, reply.json()) == (200, expected.to_dict())
    assert keygist.Result.from_dict(reply.json()) == expected
    described = service.get("/openapi.json").json()
    body = described["paths"][f"/v1/{job}"]["post"]["requestBody"]["content"]["application/json"]
    assert options.keys() <= body["schema"]["properties"].keys()
    result = described["components"]["schemas"][f"{job.title()}Result"]
    assert list(result["properties"]) == list(reply.json())


def test_waiting_requests_share_a_batch_and_a_full_queue_refuses(service):
    rows = [{"id": n, "text": [ENGLISH, CHINESE][n % 2][n:]} for n in range(12)]
    rows[5]["text"], rows[8]["require"] = 5, ["Bergen"]
    printed = cli("headline", "--json", stdin="\n".join(map(json.dumps, rows))).stdout
    before = metric(service, "keygist_batch_rows_count")
    with held_up(workers(service)[0]) as pool:
        sent = [pool.submit(service.post, "/v1/headline", json=row) for row in rows]
        wait_until(lambda: metric(service, "keygist_in_hand", lane="ordinary") == 12)
        refused = service.post("/v1/headline", json=rows[0])
        assert (refused.status_code, refused.headers["retry-after"]) == (429, "1")
        assert service.get("/health").json() == {"status": "ok"}
    replies, lines = [each.result() for each in sent], printed.splitlines()
    assert replies.pop(5).json() == {"id": 5, "error": "`text` must be a string, not int"}
    assert [reply.text for reply in replies] == lines[:5] + lines[6:]
    assert metric(service, "keygist_batch_rows_count") - before <= 2
    assert metric(service, "keygist_requests_total", route="/v1/headline", status="429") == 1


def test_small_requests_do_not_wait_for_heavy_ones(service):
    rows = [{"text": LONG}, *[{"text": "The ferry left.", "beam": 20}] * 7]
    with held_up(workers(service)[1]) as pool:
        sent = [pool.submit(service.post, "/v1/summarize", json=row) for row in rows]
        wait_until(lambda: metric(service, "keygist_in_hand", lane="heavy") == 8)
        assert service.post("/v1/summarize", json={"text": LONG}).status_code == 429
        assert service.post("/v1/summarize", json={"text": "Tea."}).json()["output"] == "Tea."
    assert sent[0].result().json() == keygist.summarize(LONG).to_dict()


@pytest.mark.parametrize(
    ("job", "body", "message"),
    [
        ("headline", b"", "empty"),
        ("headline", b"{oops", "not JSON"),
        ("headline", b'["a"]', "not a JSON object"),
        ("headline", b'{"a":' * 200 + b"1" + b"}" * 200, "nested deeper"),
        ("headline", '{"text": "桥"}'.encode("gb18030"), "UTF-8"),
        ("headline", b'{"text": "\\ud800"}', "not valid Unicode"),
        ("headline", b'{"text": "a", "model": "\\ud800"}', "model"),
        ("headline", {"title": "a"}, "no `text`"),
        ("headline", {"text": "a", "require": "x", "avoid": "x"}, "conflicts"),
        ("headline", {"text": "a", "words": 0}, "whole number"),
        ("headline", {"text": "a", "words": 3, "chars": 3}, "only one"),
        ("headline", {"text": "a", "raw": "false"}, "raw"),
        ("headline", {"text": "a", "top": 3}, "top"),
        ("headline", {"text": "a", "threads": 200}, "threads"),
        ("headline", {"text": "a", "model": "link"}, "not `headline`"),
        ("headline", {"text": "a", "model": str(FIXTURE)}, "named at start"),
        ("headline?words=3", {"text": "a"}, "in the body"),
        ("translate", {"text": "船", "glossary": str(ROOT / "examples/glossary.csv")}, "object"),
    ],
    ids=lambda value: ascii(value)[:40],
)
def test_a_bad_request_is_told_why(service, job, body, message):
    reply = service.post(f"/v1/{job}", content=json.dumps(body) if isinstance(body, dict) else body)
    assert reply.status_code == 422 and message in reply.json()["error"]


def test_an_oversized_body_is_refused_however_it_is_sent(service):
    assert (
        service.post("/v1/headline", content=(b" " * 9999 for _ in range(101))).status_code == 413
    )
    # This client closes its connections, and reads nothing until it has sent everything.
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with pytest.raises(urllib.error.HTTPError, match="413"):
        direct.open(f"{service.url}/v1/headline", b" " * 20_000_000)
    assert metric(service, "keygist_in_hand") == 0


def test_only_its_own_names_and_pages_are_answered(service):
    def status(**headers):
        return service.post("/v1/keywords", json={"text": "Tea."}, headers=headers).status_code

    ours = ("localhost:1", "[::1]", "GIST.test")
    assert {status(host=host) for host in ours} == {status(origin=service.url)} == {200}
    others = ("other.test", "localhost.other.test", "a@localhost", "192.0.2.1", "[", "")
    assert {status(host=host) for host in others} == {400}
    assert {status(origin=site) for site in ("http://other.test", "null")} == {403}


def test_a_file_is_read_from_the_body_and_never_from_the_disk(service, tmp_path):
    path = write_rows(tmp_path / "a.jsonl", [{"text": "On the server."}])
    rows = json.dumps({"body": "Sent.", "avoid": ["x"]}) + "\n{oops\n" + '{"body": "a"}\n' * 99
    reply = service.post("/v1/read", params={"name": path, "text_field": "body"}, content=rows)
    first, second, *rest = reply.json()["rows"]
    assert first == {"id": 1, "text": "Sent.", "row": {"avoid": ["x"], "text": "Sent."}}
    assert "a.jsonl, row 2: not JSON" in second["error"]
    assert (len(rest), reply.json()["more"]) == (98, True)
    for name in (path, tmp_path):
        assert "empty" in service.post("/v1/read", params={"name": name}).json()["error"]
    assert service.post("/v1/read?name=a.txt", content="Tea. " * 250_000).status_code == 413


def test_a_worker_that_dies_is_replaced_and_its_requests_are_answered(service):
    with ThreadPoolExecutor() as pool:
        (worker := workers(service)[0]).suspend()
        sent = pool.submit(service.post, "/v1/summarize", json={"text": "Tea."})
        wait_until(lambda: metric(service, "keygist_in_hand"))
        worker.kill()
    assert sent.result().json()["output"] == "Tea."


def test_a_key_a_named_model_a_timeout_and_an_orderly_stop():
    row, key = shop_rows(1, 4)[0], {"authorization": "Bearer sesame"}
    with serving("--workers=1", "--timeout=1", f"--model={FIXTURE}", key="sesame") as service:

        def post(job, **fields):
            return service.post(f"/v1/{job}", json=row | fields, headers=key)

        for headers in ({}, {"authorization": "Bearer sesam"}, {"authorization": b"Bearer \xff"}):
            assert service.post("/v1/headline", json=row, headers=headers).status_code == 401
        statuses = [service.get(path).status_code for path in ("/metrics", "/v1/models", "/health")]
        assert statuses == [401, 401, 200]
        [model] = service.get("/v1/models", headers=key).json()["models"]
        assert model == {"name": "format-1", "jobs": ["headline", "summarize"]}
        assert post("headline").json() == keygist.headline(row, model=FIXTURE).to_dict()
        assert post("summarize").json() == keygist.summarize(row).to_dict()
        assert post("summarize", model="format-1").json() == post("headline").json()
        assert "--model" in post("link").json()["error"]
        ordinary, heavy = workers(service)
        heavy.suspend()
        assert post("headline", beam=20).status_code == 504

        with held_up(ordinary) as pool:
            sent = pool.submit(post, "headline")
            wait_until(lambda: '"ordinary"} 1' in service.get("/metrics", headers=key).text)
            service.process.send_signal(signal.SIGTERM)
            ordinary.send_signal(signal.SIGTERM)  # as a service manager would
            wait_until(lambda: not is_listening(service))
        assert sent.result().status_code == 200
        assert service.process.wait(30) == 0 and not ordinary.is_running()
        log = service.process.stdout.read()
    assert log == "keygist: a batch ran out of time, and its worker is replaced\n"


def is_listening(service):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", int(service.url.rpartition(":")[2]))) == 0


@pytest.mark.parametrize(
    ("option", "message"), [("--host=0.0.0.0", "KEYGIST_API_KEY"), ("--model=no", "not a model")]
)
def test_it_does_not_start_unsafely_or_without_its_models(option, message, monkeypatch):
    monkeypatch.delenv("KEYGIST_API_KEY", raising=False)
    done = cli("serve", "--port=0", "--workers=1", option, timeout=60)
    [line] = done.stderr.splitlines()
    assert done.returncode == 1 and message in line
