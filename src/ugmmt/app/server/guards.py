"""Refusals that don't depend on a request's content: its size, its time, and the API key."""

import asyncio
import secrets
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, HTTPException
from fastapi.responses import JSONResponse
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ugmmt.app.server.limits import Limits


def busy() -> HTTPException:
    return HTTPException(503, "The server is busy. Try again shortly.", {"Retry-After": "1"})


@dataclass(eq=False)
class _Upload:
    deadline: float
    held: int = 0
    finished: bool = False
    dropped: bool = False
    waiting: asyncio.Timeout | None = None


class UploadGuard:
    """Count bytes as they arrive, since a chunked upload declares no length."""

    def __init__(self, app: ASGIApp, limits: Limits) -> None:
        self._app = app
        self._limits = limits
        self._held = 0
        self._uploads: dict[_Upload, None] = {}  # A set, oldest first.

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        declared = int(Headers(scope=scope).get("content-length", 0))
        upload = _Upload(asyncio.get_running_loop().time() + self._limits.upload_seconds)

        async def counted_receive() -> Message:
            if upload.finished:
                return await receive()
            self._check_size(declared)
            message = await self._in_time(upload, receive)
            self._hold(upload, len(message.get("body", b"")))
            upload.finished = not message.get("more_body", False)
            return message

        self._uploads[upload] = None
        try:
            return await self._app(scope, counted_receive, send)
        finally:
            self._held -= upload.held
            del self._uploads[upload]

    async def _in_time(self, upload: _Upload, receive: Receive) -> Message:
        stalled = asyncio.get_running_loop().time() + self._limits.stalled_seconds
        message = None
        try:
            async with asyncio.timeout_at(min(stalled, upload.deadline)) as upload.waiting:
                message = None if upload.dropped else await receive()
        except TimeoutError:
            pass
        upload.waiting = None
        if upload.dropped:
            raise busy()
        if message is not None:
            return message
        cause = f"took more than {self._limits.upload_seconds:g} seconds. Send less at a time"
        raise HTTPException(
            408,
            f"The upload {'stalled. Send it again' if stalled < upload.deadline else cause}.",
            {"Connection": "close"},
        )

    def _hold(self, upload: _Upload, size: int) -> None:
        """If memory is short the oldest unfinished upload gives way: slow ones block nobody."""
        upload.held += size
        self._held += size
        self._check_size(upload.held)
        if self._held <= self._limits.held_bytes:
            return
        for oldest in self._uploads:
            if oldest is upload:
                raise busy()
            if oldest.held and not oldest.finished:
                self._drop(oldest)
            if self._held <= self._limits.held_bytes:
                return

    def _drop(self, upload: _Upload) -> None:
        self._held -= upload.held
        upload.held, upload.dropped = 0, True
        if upload.waiting and not upload.waiting.expired():
            upload.waiting.reschedule(0)

    def _check_size(self, size: int) -> None:
        if size > self._limits.request_bytes:
            raise HTTPException(
                413,
                f"The request is larger than {self._limits.request_bytes / 2**20:g} MiB. "
                "Send fewer or smaller pictures.",
            )


class ShutdownGuard:
    """Answer the requests that the shutdown's deadline cancels. uvicorn would log tracebacks."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        answered = False

        async def watched_send(message: Message) -> None:
            nonlocal answered
            answered = True
            await send(message)

        try:
            await self._app(scope, receive, watched_send)
        except asyncio.CancelledError:
            if not answered:
                refusal = {"detail": "The server is stopping. Send the request again later."}
                await JSONResponse(refusal, 503, {"Retry-After": "1"})(scope, receive, send)
        return None


def key_check(api_key: str) -> Callable[..., Awaitable[None]]:
    bearer = HTTPBearer(auto_error=False)

    async def check(given: Annotated[HTTPAuthorizationCredentials | None, Depends(bearer)]) -> None:
        if not (given and secrets.compare_digest(given.credentials.encode(), api_key.encode())):
            raise HTTPException(
                401,
                "The API key is missing or wrong. Send it as `Authorization: Bearer KEY`.",
                {"WWW-Authenticate": "Bearer"},
            )

    return check
