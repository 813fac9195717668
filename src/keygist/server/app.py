"""The routes."""

from collections.abc import Awaitable, Callable
from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.responses import FileResponse, HTMLResponse
from fastapi.staticfiles import StaticFiles
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.exceptions import HTTPException

from keygist import __version__
from keygist.server import description
from keygist.server.guard import response
from keygist.server.intake import Intake
from keygist.server.messages import READ, Task, answer, refusal
from keygist.server.metrics import Metrics
from keygist.server.schema import READS

_PAGE = Path(__file__).parent / "page"


def make_app(intake: Intake, metrics: Metrics) -> FastAPI:
    # FastAPI's own documentation pages load their scripts from another site.
    app = FastAPI(title="keygist", version=__version__, docs_url=None, redoc_url=None)
    for job in READS:
        route = _job_route(job, intake)
        app.post(f"/v1/{job}", operation_id=job, **description.of_job(job))(route)

    @app.post(f"/v1/{READ}", operation_id=READ, **description.OF_READ)
    async def read(request: Request, name: str = "file", text_field: str | None = None) -> Response:
        return response(await intake.answer(request, Task(READ, b"", name, text_field)))

    @app.get("/v1/models", operation_id="models", summary="The models that were named at start")
    async def models() -> Response:
        return response(intake.models)

    @app.get("/health", operation_id="health", summary="Whether the service can answer")
    async def health() -> Response:
        well = intake.is_healthy()
        return response(answer(200, {"status": "ok"}) if well else refusal(503, "no worker runs"))

    @app.get("/metrics", operation_id="metrics", summary="Counts and times, for Prometheus")
    async def prometheus() -> Response:
        return Response(generate_latest(metrics.registry), media_type=CONTENT_TYPE_LATEST)

    @app.get("/docs", include_in_schema=False)
    async def docs() -> Response:
        return HTMLResponse(description.as_page(app.openapi()))

    @app.get("/", include_in_schema=False)
    async def page() -> Response:
        return FileResponse(_PAGE / "index.html")

    @app.exception_handler(HTTPException)
    async def unrouted(_: Request, error: HTTPException) -> Response:
        refused = response(refusal(error.status_code, error.detail))
        refused.headers.update(error.headers or {})
        return refused

    app.mount("/page", StaticFiles(directory=_PAGE))
    description.complete(app.openapi())
    return app


def _job_route(job: str, intake: Intake) -> Callable[[Request], Awaitable[Response]]:
    async def route(request: Request) -> Response:
        if request.scope["query_string"]:
            return response(refusal(422, "options go in the body, not in the address"))
        return response(await intake.answer(request, Task(job, b"")))

    return route
