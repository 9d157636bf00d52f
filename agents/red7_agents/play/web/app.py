"""The page's routes. They are private to the page, and change with it."""

import mimetypes
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from functools import cache, partial
from pathlib import Path
from typing import Annotated, Any

from fastapi import FastAPI, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from red7_agents.play.choices import CARD_ACTIONS
from red7_agents.play.coach import Coach
from red7_agents.play.followed import FollowedGame, FollowedScene
from red7_agents.play.host import Host
from red7_agents.play.ladder import RUNGS
from red7_agents.play.positions import doubts_about
from red7_agents.play.review import RatedMove, explained
from red7_agents.play.slips import SlipError
from red7_agents.play.table import OutOfTurnError, Table
from red7_agents.play.web.guard import Access, guard, refusal
from red7_agents.play.web.lobby import AbsentAgentError, Kind, Lobby, UnknownGameError
from red7_agents.play.web.requests import (
    AtStep,
    EntryAtStep,
    MoveAtStep,
    NewGame,
    Position,
    StandIn,
    StartAtStep,
)
from red7_agents.play.web.reviews import add_reviews
from red7_agents.play.web.store import Store
from red7_env import Red7Error, Rules, text_to_action
from red7_env.errors import quote
from red7_env.notation.cards import RULE_TEXT
from red7_env.notation.record_format import MAX_BYTES
from red7_env.rules import SMALL_DECKS, VARIANTS

_STATIC = Path(__file__).parent / "static"
_OPEN = Access()

Shown = dict[str, Any]


def create_app(
    host: Host,
    coach: Coach,
    rules: Rules,
    seats: Sequence[str | None],
    folder: Path,
    access: Access = _OPEN,
) -> FastAPI:
    """`rules` and `seats` are what the page proposes for the first game. `folder` keeps games."""
    app = FastAPI(openapi_url=None)
    app.state.lobby = lobby = Lobby(host, Store(folder))

    able_to_play = cache(host.able_to_play)

    @app.get("/api/setup")
    def setup() -> dict[str, Any]:
        return {
            "agents": host.labels,
            "rungs": RUNGS,
            "invited": host.invited,
            "proposal": {
                "variant": rules.variant,
                "target": rules.target,
                "watch": seats[0],
                "opponents": seats[1:],
            },
            "variants": {offered.variant: offered for offered in (*_usual_rules(), rules)},
            "rule_text": RULE_TEXT,
            "card_actions": CARD_ACTIONS,
            "max_bytes": MAX_BYTES,
        }

    @app.get("/api/opponents")
    def opponents(variant: str, players: int) -> list[str]:
        return able_to_play(Rules.from_variant(variant, players))

    @app.get("/api/games")
    def games(request: Request, count: Annotated[int, Query(ge=1, le=10_000)]) -> list[Shown]:
        if not request.state.has_key:
            raise HTTPException(403, "to list the games, open the link that red7 play printed")
        return lobby.latest(count)

    @app.post("/api/games", status_code=201)
    def new_game(wish: NewGame) -> dict[str, str]:
        return {"id": lobby.add(wish.table(host))}

    @app.get("/api/games/{game_id}")
    def scene(game_id: str) -> Shown:
        return _scene_after(lobby, lobby.visit(game_id))

    @app.post("/api/games/{game_id}/move")
    def move(game_id: str, request: MoveAtStep) -> Shown:
        visit = lobby.visit(game_id, request.step)
        return _scene_after(lobby, visit, lambda table: table.play(text_to_action(request.move)))

    @app.post("/api/games/{game_id}/advance")
    def advance(game_id: str, request: AtStep) -> Shown:
        return _scene_after(lobby, lobby.visit(game_id, request.step), Table.advance)

    @app.post("/api/games/{game_id}/opponent")
    def replace_absent(game_id: str, request: StandIn) -> None:
        lobby.replace_absent(game_id, request.agent)

    @app.post("/api/games/{game_id}/hint")
    def hint(game_id: str, request: AtStep) -> list[RatedMove]:
        with lobby.visit(game_id, request.step) as table:
            return explained(table.view, table.hint(coach))

    @app.get("/api/games/{game_id}/record")
    def record(game_id: str) -> Response:
        with lobby.visit(game_id) as table:
            if table.status != "game over":
                raise OutOfTurnError("a record shows every card, so it waits for the game's end")
            return Response(table.record().to_json(), media_type="application/json")

    @app.get("/api/games/{game_id}/source")
    def source(game_id: str) -> dict[str, Any]:
        with lobby.visit(game_id) as table:
            if not table.source:
                raise UnknownGameError("this game was not played on from a review")
            return table.source

    @app.post("/api/advice")
    def advice(position: Position) -> dict[str, Any]:
        view = position.to_advise_on()
        moves = explained(view, coach.rank(view))
        return {"moves": moves, "doubts": doubts_about(view), "able": able_to_play(view.rules)}

    _add_followed_games(app, lobby, coach)
    add_reviews(app, lobby, coach)

    # Windows can have .js registered as plain text, which browsers refuse to run as a module.
    for suffix in (".js", ".mjs"):
        mimetypes.add_type("text/javascript", suffix)
    app.mount("/", StaticFiles(directory=_STATIC, html=True))
    for kind in (Red7Error, RequestValidationError, HTTPException):
        app.add_exception_handler(kind, _explain)
    guard(app, access)
    return app


def _add_followed_games(app: FastAPI, lobby: Lobby, coach: Coach) -> None:
    @app.post("/api/followed", status_code=201)
    def follow(position: Position) -> dict[str, str]:
        return {"id": lobby.add(position.followed())}

    @app.get("/api/followed/{game_id}")
    def scene(game_id: str) -> Shown:
        return _scene_after(lobby, lobby.follow(game_id))

    @app.get("/api/followed/{game_id}/before/{number}")
    def scene_before(game_id: str, number: int) -> FollowedScene:
        with lobby.follow(game_id) as game:
            return game.before(number).scene()

    @app.post("/api/followed/{game_id}/enter")
    def enter(game_id: str, request: EntryAtStep) -> Shown:
        def act(game: FollowedGame) -> None:
            if request.number is None:
                game.enter(request.entry)
            else:
                game.correct(request.number, request.entry)

        return _scene_after(lobby, lobby.follow(game_id, request.step), act)

    @app.post("/api/followed/{game_id}/start")
    def correct_start(game_id: str, request: StartAtStep) -> Shown:
        start, visit = request.position.followed(), lobby.follow(game_id, request.step)
        return _scene_after(lobby, visit, lambda game: game.correct_start(start.rules, start.seen))

    @app.post("/api/followed/{game_id}/redo")
    def redo(game_id: str, request: AtStep) -> Shown:
        return _scene_after(lobby, lobby.follow(game_id, request.step), FollowedGame.redo)

    @app.post("/api/followed/{game_id}/undo")
    def undo(game_id: str, request: AtStep) -> Shown:
        return _scene_after(lobby, lobby.follow(game_id, request.step), FollowedGame.undo)

    @app.post("/api/followed/{game_id}/advice")
    def advice(game_id: str, request: AtStep) -> list[RatedMove]:
        with lobby.follow(game_id, request.step) as game:
            if game.status != "your move" or not game.view.legal_actions():
                raise OutOfTurnError("you have no move to choose")
            view = game.view
        return explained(view, coach.rank(view))  # outside the lock: a move need not wait for it


def _scene_after(
    lobby: Lobby, visit: AbstractContextManager[Kind], act: Callable[[Kind], None] | None = None
) -> Shown:
    with visit as game:
        if act:
            act(game)
        scene = game.scene()
    return {**vars(scene), "unsaved": lobby.trouble}


def _usual_rules() -> list[Rules]:
    names = (f"{deck}+{game}" for deck in ("basic", *SMALL_DECKS) for game in VARIANTS)
    return [*map(Rules.from_variant, names)]


def _explain(request: Request, error: Exception) -> Response:
    refuse = partial(refusal, request)
    if isinstance(error, HTTPException) and error.status_code == 404:
        return refuse(404, "there is no such page: open the link that red7 play printed")
    if isinstance(error, HTTPException):
        return refuse(error.status_code, error.detail)
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        return refuse(422, f"{quote('.'.join(map(str, first['loc'])))}: {first['msg']}")
    if isinstance(error, AbsentAgentError):
        return refuse(410, str(error), opponents=error.opponents)
    if isinstance(error, SlipError):
        return refuse(422, str(error), slip=True)
    statuses: dict[type, int] = {UnknownGameError: 404, OutOfTurnError: 409}
    return refuse(statuses.get(type(error), 422), str(error))
