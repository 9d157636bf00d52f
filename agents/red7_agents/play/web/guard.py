"""Lets in only small requests from the game's own page."""

import re
from collections.abc import Awaitable, Callable

from fastapi import FastAPI, Request, Response
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.responses import JSONResponse

from red7_env.notation.record_format import MAX_BYTES

# On any port, so that a forwarded one works too. The name is what stops DNS rebinding.
_LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:[0-9]+)?")
_RESPONSE_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


def refusal(status: int, message: str) -> JSONResponse:
    return JSONResponse({"error": message}, status)


def guard(app: FastAPI) -> None:
    app.add_middleware(RequestBodyLimitMiddleware, max_body_size=MAX_BYTES)
    app.middleware("http")(_own_page_only)


async def _own_page_only(
    request: Request, answer: Callable[[Request], Awaitable[Response]]
) -> Response:
    host = request.headers.get("host", "").lower()
    if not _LOOPBACK.fullmatch(host):
        return refusal(403, "this server answers only as localhost or 127.0.0.1")
    if request.headers.get("origin", f"http://{host}").lower() != f"http://{host}":
        return refusal(403, "this server answers only its own page")
    response = await answer(request)
    response.headers.update(_RESPONSE_HEADERS)
    return response
