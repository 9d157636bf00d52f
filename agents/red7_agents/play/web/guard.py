"""Lets in only small requests from the game's own page."""

import html
import re
import secrets
from dataclasses import dataclass

from fastapi import FastAPI, Request, Response
from starlette.datastructures import MutableHeaders
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from red7_env.notation.record_format import MAX_BYTES

_LOOPBACK = ("127.0.0.1", "localhost", "[::1]")
_SECRET = re.compile(r"/[\w-]{32}(?=/|\Z)", re.ASCII)
_RESPONSE_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
    "Referrer-Policy": "same-origin",
}
_REFUSAL_PAGE = """<!doctype html>
<html lang="en">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="dark">
<title>Red7</title>
<h1>Red7</h1>
<p>{}.</p>
"""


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


def refusal(request: Request, status: int, message: str, **more: object) -> Response:
    """Data for the page, or a page for an address that a person has opened."""
    if "text/html" in request.headers.get("accept", ""):
        words = html.escape(message[0].upper() + message[1:])
        return HTMLResponse(_REFUSAL_PAGE.format(words), status)
    return JSONResponse({"error": message, **more}, status)


def guard(app: FastAPI, access: Access) -> None:
    app.add_middleware(RequestBodyLimitMiddleware, max_body_size=MAX_BYTES)
    app.add_middleware(_OwnPageOnly, access)


@dataclass
class _OwnPageOnly:
    """Under FastAPI's `middleware` decorator, a route could not tell that its client has left."""

    app: ASGIApp
    access: Access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_RESPONSE_HEADERS)
            await send(message)

        answer = _own_answer(Request(scope), self.access) if scope["type"] == "http" else None
        try:
            await (answer or self.app)(scope, receive, with_headers)
        except KeyboardInterrupt:  # from an agent or the coach; FastAPI's handlers never see it
            stopping = refusal(Request(scope), 503, "the server is stopping")
            await stopping(scope, receive, with_headers)


def _own_answer(request: Request, access: Access) -> Response | None:
    # The key of an earlier start makes a guest, so that an open page plays on.
    secret = _SECRET.match(request.scope["path"])
    request.scope["root_path"] = root = secret[0] if secret else ""
    request.state.has_key = not access.key or secrets.compare_digest(root[1:], access.key)
    if objection := _objection(request, access):
        return refusal(request, 403, objection)
    if access.ticket and secrets.compare_digest(root[1:], access.ticket):
        access.ticket = ""
        return RedirectResponse(f"/{access.key}/")
    return None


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
