"""Lets in only small requests from the game's own page."""

import re
import secrets
from collections.abc import Awaitable, Callable
from typing import NamedTuple

from fastapi import FastAPI, Request, Response
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.responses import JSONResponse

from red7_env.notation.record_format import MAX_BYTES

_LOOPBACK = ("127.0.0.1", "localhost", "[::1]")
_RESPONSE_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
    "Referrer-Policy": "same-origin",
}


class Access(NamedTuple):
    """Where the page is. With a `key`, all of it lies under the path /KEY/.

    Its links are relative, so each request brings the key along. A cookie would also go to every
    other port of the same address.
    """

    name: str = _LOOPBACK[0]  # as a URL has it
    key: str = ""

    def link(self, port: int) -> str:
        return f"http://{self.name}:{port}/{self.key and f'{self.key}/'}"


def refusal(status: int, message: str) -> JSONResponse:
    return JSONResponse({"error": message}, status)


def guard(app: FastAPI, access: Access) -> None:
    app.add_middleware(RequestBodyLimitMiddleware, max_body_size=MAX_BYTES)

    @app.middleware("http")
    async def own_page_only(
        request: Request, answer: Callable[[Request], Awaitable[Response]]
    ) -> Response:
        if objection := _objection(request, access):
            return refusal(403, objection)
        request.scope["root_path"] = access.key and f"/{access.key}"
        response = await answer(request)
        response.headers.update(_RESPONSE_HEADERS)
        return response


def _objection(request: Request, access: Access) -> str | None:
    host = request.headers.get("host", "").lower()
    # On any port, so that a forwarded one works too. The name is what stops DNS rebinding.
    if re.sub(r":[0-9]+\Z", "", host) not in (*_LOOPBACK, access.name):
        return f"this server answers only as localhost or {access.name}"
    if request.headers.get("origin", f"http://{host}").lower() != f"http://{host}":
        return "this server answers only its own page"
    offered = request.scope["path"].removeprefix("/").partition("/")[0]
    if access.key and not secrets.compare_digest(offered.encode(), access.key.encode()):
        return "this link lacks the key: open the one that red7 play printed when it last started"
    return None
