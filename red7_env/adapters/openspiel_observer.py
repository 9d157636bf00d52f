"""Tensors and strings for each kind of observation that OpenSpiel can ask for."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pyspiel

from red7_env.adapters.lazy_deal import LazyDeal
from red7_env.engine import CARDS, INFORMATION_STATE_SLICES, SLICES, laid_out

_PUBLIC_FIELDS = (
    *("palettes", "rule", "to_move", "phase", "out", "hand_sizes"),
    *("canvas", "known_hands", "known_deck", "deck_size", "scored", "scores"),
)


class Observer:
    """A seat's own kind gives the environments' observation or information state.

    Other kinds are built from what a spectator at seat 0 sees, and a plane for each hand shown.
    """

    def __init__(self, kind: Any, players: int) -> None:
        self._recall = bool(kind and kind.perfect_recall)
        self._public = not kind or kind.public_info
        self._private = kind.private_info if kind else pyspiel.PrivateInfoType.SINGLE_PLAYER
        self._seats_own = self._public and self._private == pyspiel.PrivateInfoType.SINGLE_PLAYER
        self._players = players
        parts = (INFORMATION_STATE_SLICES if self._recall else SLICES) if self._public else {}
        widths = {name: part.stop - part.start for name, part in parts.items()}
        if not self._seats_own and self._hands_shown(0):
            widths["hands"] = CARDS * len(self._hands_shown(0))
        self.tensor = np.zeros(sum(widths.values()), np.float32)
        self.dict = {name: self.tensor[part] for name, part in laid_out(**widths).items()}

    def set_from(self, state: Any, player: int) -> None:
        deal: LazyDeal = state.table
        player = deal.checked_seat(player)
        self.tensor[:] = 0
        if self._public:
            view = deal.view(player if self._seats_own else None)
            seen = view.information_state() if self._recall else view.observation()
            self.tensor[: len(seen)] = seen
        if "hands" in self.dict:
            planes = self.dict["hands"].reshape(-1, CARDS)
            for plane, seat in zip(planes, self._hands_shown(player), strict=True):
                cards = deal.received(seat) if self._recall else deal.hand(seat)
                plane[cards] = 1 / np.arange(len(cards), 0, -1) if self._recall else 1

    def string_from(self, state: Any, player: int) -> str:
        deal: LazyDeal = state.table
        seats = self._hands_shown(deal.checked_seat(player))
        parts = [f"seat {player}"] * (self._private == pyspiel.PrivateInfoType.SINGLE_PLAYER)
        if self._recall:
            return "; ".join([*parts, deal.memory(seats, self._public)])
        parts += [f"hand {deal.view(seat).hand}" for seat in seats]
        if self._public:
            parts += _described(deal, _PUBLIC_FIELDS)
        return "; ".join(parts).replace("'", "")

    def _hands_shown(self, player: int) -> list[int]:
        if self._private == pyspiel.PrivateInfoType.ALL_PLAYERS:
            return list(range(self._players))
        return [player] if self._private == pyspiel.PrivateInfoType.SINGLE_PLAYER else []


def _described(deal: LazyDeal, fields: Iterable[str]) -> list[str]:
    view = deal.view(None)
    return [f"{field} {getattr(view, field)}" for field in fields]
