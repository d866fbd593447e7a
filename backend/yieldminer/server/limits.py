"""Refuses a request body that is too large, before it is read whole."""

from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

BODY_BYTES = 6_000_000


class BodyLimit:
    def __init__(self, app: ASGIApp, upload_bytes: int) -> None:
        self._app, self._upload_bytes = app, upload_bytes

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        limit = self._upload_bytes if scope.get("path") == "/api/datasets" else BODY_BYTES
        declared, seen = int(dict(scope.get("headers", [])).get(b"content-length", 0)), 0

        def check(size: int) -> None:
            if size > limit:
                raise HTTPException(413, f"The request is over the limit of {limit // 10**6:,} MB.")

        async def counted() -> Message:
            nonlocal seen
            check(declared)
            message = await receive()
            seen += len(message.get("body", b""))
            check(seen)
            return message

        await self._app(scope, counted if scope["type"] == "http" else receive, send)
