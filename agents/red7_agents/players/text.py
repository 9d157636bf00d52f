"""Any function from a prompt to a reply, as an agent."""

from collections.abc import Callable, Iterable
from multiprocessing.pool import ThreadPool

from red7_agents import interrupts
from red7_agents.agent import Agent
from red7_env import ForfeitError, Red7Error, View, prompt, read_reply
from red7_env.engine import FOLD
from red7_env.errors import quote, true_or_false, whole_number
from red7_env.text.prompts import second_prompt
from red7_env.text.replies import checked_reply

MAX_CONCURRENCY = 1024

_TRIES = 2


class TextAgent(Agent):
    """An invalid reply gets its reason and one more try, and then forfeits the game.

    Where a fold does just that, it folds. Elsewhere it raises `ForfeitError`. `ask` is called from
    up to `concurrency` threads at once.
    """

    def __init__(
        self, ask: Callable[[str], str], legal_moves: bool = True, concurrency: int = 1
    ) -> None:
        if not callable(ask):
            raise Red7Error(f"ask must be a function from a prompt to a reply, not {quote(ask)}")
        self.ask = ask
        self.legal_moves = true_or_false(legal_moves, "legal_moves")
        self.concurrency = whole_number(concurrency, "concurrency", 1, MAX_CONCURRENCY)
        self.replies = self.invalid_replies = 0

    def act(self, view: View) -> int:
        return TextAgent.act_many(self, [view])[0]  # a subclass's own may call `act`

    def act_many(self, views: Iterable[View]) -> list[int]:
        views = list(views)
        for view in views:
            self._check_view(view)
        if (threads := min(self.concurrency, len(views))) < 2:
            return self._actions(map(self._converse, views))
        # Unlike an executor's, these threads do not keep a stopped command waiting for replies.
        with ThreadPool(threads) as pool:
            return self._actions(pool.imap(self._converse, views))

    def _converse(self, view: View) -> tuple[int | None, list[str]]:
        """The action, or None for a forfeit, and why each invalid reply was refused."""
        first = prompt(view, self.legal_moves)
        reasons: list[str] = []
        while len(reasons) < _TRIES:
            reply = checked_reply(self.ask(second_prompt(first, *reasons) if reasons else first))
            try:
                return read_reply(reply, view), reasons
            except Red7Error as error:
                reasons.append(str(error))
        fold_loses = not view.rules.scoring and FOLD in view.legal_actions()
        return FOLD if fold_loses else None, reasons

    def _actions(self, conversations: Iterable[tuple[int | None, list[str]]]) -> list[int]:
        actions, cause = [], None
        for action, reasons in conversations:
            interrupts.check()
            self.replies += min(len(reasons) + 1, _TRIES)
            self.invalid_replies += len(reasons)
            actions.append(ForfeitError.NO_ACTION if action is None else action)
            cause = reasons[-1] if action is None else cause
        if cause:
            raise ForfeitError(f"the model forfeits, with a second invalid reply: {cause}", actions)
        return actions
