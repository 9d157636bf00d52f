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
_POLL_SECONDS = 0.1

# The action, or None for a forfeit, and why each other reply was refused.
Conversation = tuple[int | None, list[Red7Error]]


class CutOffError(Red7Error):
    """From `ask`: the reply is not whole, so none of it may be read."""


class TextAgent(Agent):
    """An invalid or cut-off reply gets its reason and one more try, and then forfeits the game.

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
        self.replies = self.invalid_replies = self.cut_off_replies = 0
        self._in_threads = concurrency > 1  # otherwise `ask` may rely on the caller's thread

    def act(self, view: View) -> int:
        return TextAgent.act_many(self, [view])[0]  # a subclass's own may call `act`

    def act_many(self, views: Iterable[View]) -> list[int]:
        views = list(views)
        for view in views:
            self._check_view(view)
        threaded = views and self._in_threads
        actions, cause = [], None
        for action, refusals in self._in_pool(views) if threaded else map(self._converse, views):
            interrupts.check()
            cut_off = sum(isinstance(refusal, CutOffError) for refusal in refusals)
            self.replies += min(len(refusals) + 1, _TRIES)
            self.invalid_replies += len(refusals) - cut_off
            self.cut_off_replies += cut_off
            actions.append(ForfeitError.NO_ACTION if action is None else action)
            cause = refusals[-1] if action is None else cause
        if cause:
            raise ForfeitError(f"the model forfeits, with a second refused reply: {cause}", actions)
        return actions

    def _in_pool(self, views: list[View]) -> list[Conversation]:
        def attempt(view: View) -> Conversation | BaseException:
            try:
                return self._converse(view)
            except BaseException as error:  # the pool would lose a SystemExit, and wait for ever
                return error

        conversations = []
        # Unlike an executor's, these threads do not keep a stopped process waiting for replies.
        with ThreadPool(min(self.concurrency, len(views))) as pool:
            for pending in [pool.apply_async(attempt, [view]) for view in views]:
                while not pending.ready():
                    interrupts.check()
                    pending.wait(_POLL_SECONDS)
                if isinstance(outcome := pending.get(), BaseException):
                    raise outcome
                conversations.append(outcome)
        return conversations

    def _converse(self, view: View) -> Conversation:
        first = prompt(view, self.legal_moves)
        refusals: list[Red7Error] = []
        while len(refusals) < _TRIES:
            text = second_prompt(first, *refusals) if refusals else first
            try:
                reply = checked_reply(self.ask(text))
            except CutOffError as error:
                refusals.append(error)
                continue
            try:
                return read_reply(reply, view), refusals
            except Red7Error as error:
                refusals.append(error)
        fold_loses = not view.rules.scoring and FOLD in view.legal_actions()
        return FOLD if fold_loses else None, refusals
