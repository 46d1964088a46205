"""The routes."""

import asyncio
import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fastapi import APIRouter, Depends, FastAPI, HTTPException, Request, Response
from fastapi.responses import HTMLResponse
from pydantic_core import to_json
from starlette.requests import ClientDisconnect

from ugmmt import __version__
from ugmmt.app.server.batching import Batcher, QueueFull, Row, Work
from ugmmt.app.server.bodies import openapi_body, read_rows
from ugmmt.app.server.guards import UploadGuard, busy, key_check
from ugmmt.app.server.limits import Limits
from ugmmt.errors import UgmmtError
from ugmmt.jobs.review.page import ASSETS as SHARED_ASSETS
from ugmmt.jobs.review.page import build_page
from ugmmt.records import Translation

if TYPE_CHECKING:
    from ugmmt.translator import Translator

_ASSETS = Path(__file__).parent / "assets"
_CLIENT_LEFT = 499
_log = logging.getLogger(__name__)


@dataclass
class Answer:
    """One record for each row, in order."""

    translations: list[Translation]


@dataclass
class Refusal:
    detail: str


@dataclass
class Health:
    status: str
    version: str
    source: str
    target: str
    waiting_rows: int


_REFUSALS: dict[int | str, dict[str, Any]] = {
    status: {"model": Refusal, "description": description}
    for status, description in {
        401: "The server needs an API key, which was missing or wrong.",
        413: "The request is past a limit.",
        415: "The body is neither JSON nor a form.",
        422: "The body is malformed.",
        503: "The queue is full. Try again after Retry-After seconds.",
    }.items()
}


def create_app(
    translator: "Translator",
    *,
    beam: int = 5,
    api_key: str | None = None,
    limits: Limits | None = None,
) -> FastAPI:
    limits = limits or Limits()
    batcher = Batcher(limits.waiting_rows)
    # FastAPI's own docs pages load their scripts from another host.
    app = FastAPI(
        title="ugmmt",
        version=__version__,
        description=limits.describe(),
        docs_url=None,
        redoc_url=None,
    )
    app.add_middleware(UploadGuard, limits=limits)
    v1 = APIRouter(
        prefix="/v1",
        dependencies=[] if api_key is None else [Depends(key_check(api_key))],
        responses=_REFUSALS,
    )

    def translate_rows(rows: Sequence[Row]) -> list[Translation]:
        pictures = [row.picture for row in rows]
        return translator.translate([row.text for row in rows], pictures, beam=beam)

    def score_rows(rows: Sequence[Row]) -> list[Translation]:
        translations = [row.translation or "" for row in rows]
        pictures = [row.picture for row in rows]
        return translator.score([row.text for row in rows], translations, pictures)

    @v1.post("/translate", response_model=Answer, openapi_extra=openapi_body(scoring=False))
    async def translate(request: Request) -> Response:
        """Translate texts, each with its picture if it has one."""
        rows = await read_rows(request, limits, scoring=False)
        return await _answer(request, batcher, translate_rows, rows)

    @v1.post("/score", response_model=Answer, openapi_extra=openapi_body(scoring=True))
    async def score(request: Request) -> Response:
        """Say how sure the model is of given translations, word by word."""
        rows = await read_rows(request, limits, scoring=True)
        return await _answer(request, batcher, score_rows, rows)

    app.include_router(v1)

    @app.get("/health")
    async def health() -> Health:
        """Answer while the model works. Needs no API key."""
        return Health("ok", __version__, translator.source, translator.target, batcher.waiting_rows)

    @app.exception_handler(ClientDisconnect)
    async def client_left(request: Request, error: ClientDisconnect) -> Response:
        return Response(status_code=_CLIENT_LEFT)

    languages = {"source": translator.source, "target": translator.target}
    _add_page(app, "/", "front", [SHARED_ASSETS / "words.js"], languages)
    _add_page(app, "/docs", "docs", [], {})
    return app


async def _answer(request: Request, batcher: Batcher, work: Work, rows: list[Row]) -> Response:
    try:
        answer = batcher.submit(work, rows)
    except QueueFull:
        raise busy() from None
    # The body has been read, so the only message still to come says that the client has left.
    left = asyncio.ensure_future(request.receive())
    left.add_done_callback(lambda _: answer.cancel())
    try:
        await asyncio.wait([answer])
    finally:
        left.cancel()
    if answer.cancelled():
        raise ClientDisconnect
    try:
        records = answer.result()
    except UgmmtError as error:
        raise HTTPException(422, str(error)) from None
    except Exception:
        _log.exception("The model failed on a request.")
        raise HTTPException(
            500, "The model failed on this request. See the server's log."
        ) from None
    named = [
        replace(record, image=row.picture_name).to_dict()
        for record, row in zip(records, rows, strict=True)
    ]
    content = to_json({"translations": named}, inf_nan_mode="null")
    return Response(content, media_type="application/json")


def _add_page(
    app: FastAPI, route: str, name: str, scripts: list[Path], values: dict[str, str]
) -> None:
    page = build_page(
        _ASSETS / f"{name}.html",
        styles=[_ASSETS / f"{name}.css"],
        scripts=[*scripts, _ASSETS / f"{name}.js"],
        values=values,
        connect="'self'",
    )

    @app.get(route, include_in_schema=False)
    async def show() -> HTMLResponse:
        # The page states the rest of its policy itself; this part works only as a header.
        return HTMLResponse(page, headers={"Content-Security-Policy": "frame-ancestors 'none'"})
