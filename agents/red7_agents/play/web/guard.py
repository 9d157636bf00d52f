"""Lets in only small requests from the game's own page."""

import re
import secrets
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from fastapi import FastAPI, Request, Response
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.responses import JSONResponse, RedirectResponse

from red7_env.notation.record_format import MAX_BYTES

_LOOPBACK = ("127.0.0.1", "localhost", "[::1]")
_SECRET = re.compile(r"/[\w-]{32}(?=/|\Z)", re.ASCII)
_RESPONSE_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
    "Referrer-Policy": "same-origin",
}


@dataclass
class Access:
    """Where the page is. With a `key`, its own address is the path /KEY/.

    Its links are relative, so each request brings the key along. A cookie would also go to every
    other port of the same address.
    """

    name: str = _LOOPBACK[0]  # as a URL has it
    key: str = ""
    guests: bool = False  # whether those without the key may play; they never list the games
    # /TICKET/ leads to the page once. It is for a command line, which other accounts can read.
    ticket: str = ""

    def link(self, port: int, secret: str) -> str:
        return f"http://{self.name}:{port}/{secret}/"


def new_secret() -> str:
    return secrets.token_urlsafe(24)


def refusal(status: int, message: str, **more: object) -> JSONResponse:
    return JSONResponse({"error": message, **more}, status)


def guard(app: FastAPI, access: Access) -> None:
    app.add_middleware(RequestBodyLimitMiddleware, max_body_size=MAX_BYTES)

    @app.middleware("http")
    async def own_page_only(
        request: Request, answer: Callable[[Request], Awaitable[Response]]
    ) -> Response:
        # The key of an earlier start makes a guest, so that an open page plays on.
        secret = _SECRET.match(request.scope["path"])
        request.scope["root_path"] = root = secret[0] if secret else ""
        request.state.has_key = not access.key or secrets.compare_digest(root[1:], access.key)
        if objection := _objection(request, access):
            return refusal(403, objection)
        if access.ticket and secrets.compare_digest(root[1:], access.ticket):
            access.ticket = ""
            return RedirectResponse(f"/{access.key}/")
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
    if not (request.state.has_key or access.guests):
        return "this link lacks the key: open the one that red7 play printed when it last started"
    return None
