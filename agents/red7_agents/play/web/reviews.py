"""The routes of reviews, which are slow: the page asks how far one is, and leaving cancels it."""

from collections.abc import Iterator
from typing import Annotated

import anyio.from_thread
from fastapi import Depends, FastAPI, HTTPException, Request

from red7_agents.play.coach import Coach
from red7_agents.play.review import Progress, Review, review_of, review_of_followed
from red7_agents.play.saved import record_in
from red7_agents.play.web.lobby import Lobby

_CLIENT_LEFT = 499


async def _raw_body(request: Request) -> bytes:
    return await request.body()


def add_reviews(app: FastAPI, lobby: Lobby, coach: Coach) -> None:
    under_way: dict[str, dict[str, int]] = {}  # by a name that the page gives

    def progress_of(request: Request, name: str = "") -> Iterator[Progress]:
        def note(done: int, total: int) -> None:
            if anyio.from_thread.run(request.is_disconnected):
                raise HTTPException(_CLIENT_LEFT, "the review was cancelled")
            under_way[name] = {"done": done, "total": total}

        try:
            yield note
        finally:
            under_way.pop(name, None)

    @app.get("/api/progress")
    async def progress(name: str) -> dict[str, int]:
        return under_way.get(name, {})

    @app.post("/api/review")
    def review(
        file: Annotated[bytes, Depends(_raw_body)], note: Annotated[Progress, Depends(progress_of)]
    ) -> Review:
        return review_of(record_in(file), coach, note)

    @app.get("/api/followed/{game_id}/review")
    def followed_review(game_id: str, note: Annotated[Progress, Depends(progress_of)]) -> Review:
        with lobby.follow(game_id) as game:
            copy = game.before(len(game.entries) + 1)  # so that the game need not wait
        return review_of_followed(copy, coach, note)
