"""Lets in only small requests from the game's own page."""

import re

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from red7_env.notation.record_format import MAX_BYTES

# Any port, so that a forwarded one works too. The name is what stops DNS rebinding.
_LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:[0-9]+)?")
_RESPONSE_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


def refusal(status: int, message: str) -> JSONResponse:
    return JSONResponse({"error": message}, status)


class Guard:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_RESPONSE_HEADERS)
            await send(message)

        headers = Headers(scope=scope)
        host = headers.get("host", "").lower()
        answer: ASGIApp = self._app
        if not _LOOPBACK.fullmatch(host):
            answer = refusal(403, "this server answers only as localhost or 127.0.0.1")
        elif headers.get("origin", f"http://{host}").lower() != f"http://{host}":
            answer = refusal(403, "this server answers only its own page")
        elif (body := await _small_body(receive)) is None:
            answer = refusal(413, f"a request is at most {MAX_BYTES:,} bytes long")
        else:
            receive = _replaying(body, receive)
        await answer(scope, receive, send_with_headers)


async def _small_body(receive: Receive) -> bytes | None:
    """Counts the bytes as they come, since a request need not declare its length."""
    body = bytearray()
    while len(body) <= MAX_BYTES:
        message = await receive()
        body += message.get("body", b"")
        if not message.get("more_body"):
            break
    return bytes(body) if len(body) <= MAX_BYTES else None


def _replaying(body: bytes, receive: Receive) -> Receive:
    unread: list[Message] = [{"type": "http.request", "body": body}]

    async def replay() -> Message:
        return unread.pop() if unread else await receive()

    return replay
