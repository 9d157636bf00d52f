"""The page's routes. They are private to the page, and change with it."""

import mimetypes
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

from fastapi import Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.staticfiles import StaticFiles
from pydantic import BaseModel, ConfigDict, Field
from starlette.exceptions import HTTPException

from red7_agents.interrupts import Abandoned
from red7_agents.play.choices import CARD_ACTIONS
from red7_agents.play.coach import Coach
from red7_agents.play.host import Host
from red7_agents.play.review import RatedMove, Review, rated, review_of
from red7_agents.play.table import OutOfTurnError, Scene
from red7_agents.play.web.guard import Guard, refusal
from red7_agents.play.web.lobby import Lobby, UnknownGameError
from red7_env import Red7Error, Rules, text_to_action
from red7_env.errors import quote
from red7_env.notation.cards import RULE_TEXT
from red7_env.record import Record

_STATIC = Path(__file__).parent / "static"


class _Strict(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid")


class NewGame(_Strict):
    variant: str
    watch: str | None = None  # the agent that takes the person's seat
    opponents: list[str] = Field(min_length=1, max_length=3)


class AtStep(_Strict):
    """The step that the page was showing, so that a stale or doubled request changes nothing."""

    step: int = Field(ge=0, lt=2**31)


class MoveAtStep(AtStep):
    move: str = Field(max_length=100)


async def _raw_body(request: Request) -> bytes:
    return await request.body()


def create_app(host: Host, coach: Coach, rules: Rules, seats: Sequence[str | None]) -> FastAPI:
    """`rules` and `seats` are what the page proposes for the first game."""
    app = FastAPI(openapi_url=None)
    lobby = Lobby()
    # Routes run in threads. One person plays at a time, so one lock serves all games.
    lock = threading.Lock()

    @app.get("/api/setup")
    def setup() -> dict[str, Any]:
        return {
            "agents": host.labels,
            "proposal": {"variant": rules.variant, "watch": seats[0], "opponents": seats[1:]},
            "rule_text": RULE_TEXT,
            "card_actions": CARD_ACTIONS,
        }

    @app.post("/api/games", status_code=201)
    def new_game(wish: NewGame) -> dict[str, str]:
        wished = Rules.from_variant(wish.variant, len(wish.opponents) + 1)
        with lock:
            return {"id": lobby.add(host.open_table(wished, [wish.watch, *wish.opponents]))}

    @app.get("/api/games/{game_id}")
    def scene(game_id: str) -> Scene:
        with lock:
            return lobby.find(game_id).scene()

    @app.post("/api/games/{game_id}/move")
    def move(game_id: str, request: MoveAtStep) -> Scene:
        with lock:
            table = lobby.find(game_id, request.step)
            table.play(text_to_action(request.move))
            return table.scene()

    @app.post("/api/games/{game_id}/advance")
    def advance(game_id: str, request: AtStep) -> Scene:
        with lock:
            table = lobby.find(game_id, request.step)
            try:
                table.advance()
            except Abandoned:
                raise HTTPException(503, "the server is stopping") from None
            return table.scene()

    @app.post("/api/games/{game_id}/hint")
    def hint(game_id: str, request: AtStep) -> list[RatedMove]:
        with lock:
            return [rated(advice) for advice in lobby.find(game_id, request.step).hint(coach)]

    @app.get("/api/games/{game_id}/record")
    def record(game_id: str) -> Response:
        with lock:
            table = lobby.find(game_id)
            if table.status != "game over":
                raise OutOfTurnError("a record shows every card, so it waits for the game's end")
            return Response(table.record().to_json(), media_type="application/json")

    @app.post("/api/review")
    def review(file: Annotated[bytes, Depends(_raw_body)]) -> Review:
        with lock:
            return review_of(Record.from_json(file), coach)

    # Windows can have .js registered as plain text, which browsers refuse to run as a module.
    mimetypes.add_type("text/javascript", ".js")
    app.mount("/", StaticFiles(directory=_STATIC, html=True))
    for kind in (Red7Error, RequestValidationError, HTTPException):
        app.add_exception_handler(kind, _explain)
    app.add_middleware(Guard)
    return app


def _explain(_: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return refusal(error.status_code, error.detail)
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        return refusal(422, f"{quote('.'.join(map(str, first['loc'])))}: {first['msg']}")
    statuses: dict[type, int] = {UnknownGameError: 404, OutOfTurnError: 409}
    return refusal(statuses.get(type(error), 422), str(error))
