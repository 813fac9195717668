"""The OpenAPI description of the routes, and a page that shows it."""

from collections.abc import Iterator
from html import escape
from typing import Any

import msgspec

from keygist.result import Keyword, Link, Span
from keygist.server.schema import request_schema

_JOBS: dict[str, tuple[str, Any]] = {
    "headline": ("One line for a document", str),
    "summarize": ("A few sentences for a document", str),
    "keywords": ("A document's key phrases, best first", list[Keyword]),
    "describe": ("Sentences for a record", str),
    "comment": ("A reader's comment on an article", str),
    "translate": ("A translation of each sentence", list[str]),
    "link": ("An entity for each mention", list[Link]),
}
_REFUSALS = {
    401: "The API key is missing or wrong",
    413: "The body is over the limit",
    422: "The row or an option is wrong",
    429: "The queue is full",
    504: "It was not done in time",
}


class Refusal(msgspec.Struct):
    error: str


def _result(job: str, output: Any) -> type[msgspec.Struct]:
    fields = {"id": Any, "output": output, "alternatives": list[output], "spans": list[Span]}
    fields |= {"unmet": list[str], "condensed": bool, "cut": bool, "fallback": bool}
    fields |= {"generated": bool} if job == "comment" else {}
    return msgspec.defstruct(f"{job.title()}Result", list(fields.items()))


(_REFUSAL, *_RESULTS), _COMPONENTS = msgspec.json.schema_components(
    [Refusal, *(_result(job, output) for job, (_, output) in _JOBS.items())],
    ref_template="#/components/schemas/{name}",
)


def _route(summary: str, body: dict[str, Any], result: Any, meaning: str) -> dict[str, Any]:
    responses = {200: (meaning, result)} | {n: (text, _REFUSAL) for n, text in _REFUSALS.items()}
    return {
        "summary": summary,
        "openapi_extra": {"requestBody": {"required": True, "content": body}},
        "responses": {
            status: {"description": text, "content": {"application/json": {"schema": schema}}}
            for status, (text, schema) in responses.items()
        },
    }


def of_job(job: str) -> dict[str, Any]:
    body = {"application/json": {"schema": request_schema(job)}}
    result = _RESULTS[list(_JOBS).index(job)]
    return _route(_JOBS[job][0], body, result, "The line that the command prints with --json")


OF_READ = _route(
    "The documents in a file; the ending of `name` tells its format",
    {"application/octet-stream": {}},
    {"type": "object"},
    "`rows`, each with its `text` and the `row` to post; and whether there are `more`",
)


def complete(openapi: dict[str, Any]) -> None:
    components = openapi.setdefault("components", {})
    components.setdefault("schemas", {}).update(_COMPONENTS)
    components["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
    openapi["security"] = [{}, {"key": []}]


def as_page(openapi: dict[str, Any]) -> str:
    sections = (
        f"<h2>{method.upper()} {escape(path)}</h2><p>{escape(route['summary'])}</p>"
        f"<table>{''.join(_table_rows(route))}</table>"
        for path, routes in openapi["paths"].items()
        for method, route in routes.items()
    )
    return (
        '<!doctype html><html lang="en"><meta charset="utf-8"><title>keygist API</title>'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        '<link rel="icon" href="page/icon.svg"><link rel="stylesheet" href="page/style.css">'
        '<article><h1>keygist API</h1><p>As OpenAPI: <a href="openapi.json">openapi.json</a></p>'
        f"{''.join(sections)}</article></html>"
    )


def _table_rows(route: dict[str, Any]) -> Iterator[str]:
    body = route.get("requestBody", {}).get("content", {}).get("application/json", {})
    fields = body.get("schema", {}).get("properties", {})
    cells = [(name, _kind(field), field["description"]) for name, field in fields.items()]
    cells += [(f"?{own['name']}", _kind(own["schema"]), "") for own in route.get("parameters", ())]
    cells += [(status, "status", own["description"]) for status, own in route["responses"].items()]
    for name, kind, meaning in cells:
        yield f"<tr><th>{escape(name)}<td>{escape(kind)}<td>{escape(meaning)}"


def _kind(schema: dict[str, Any]) -> str:
    choices = schema.get("anyOf", [schema])
    kinds = (kind for each in choices for kind in each.get("enum", [each.get("type", "any")]))
    return " | ".join(kind for kind in kinds if kind not in ("null", None))
