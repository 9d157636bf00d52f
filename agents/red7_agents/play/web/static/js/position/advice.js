// The coach's advice at a real table: its best moves, each of which a tap makes.

import { withChips } from "../cards.js";
import { opponentMenu, orDefault } from "../dialogs/opponents.js";
import { button, el } from "../dom.js";
import { deal, follow, here } from "../navigation.js";
import { change, closeDialog, state } from "../state.js";
import { gameName } from "../words.js";
import { asked, doubtAboutRule, rulesOf } from "./cards.js";

const BEST_FEW = 3;

/** `advice` has the `moves`, and remembers whether `all` of them were asked for. */
export function adviceList(advice, rules, play) {
  const { moves, all } = advice;
  const row = ({ move, percent, why }, place) => {
    const label = [
      el("b", { class: "percent" }, `${percent}%`),
      el("div", {}, el("b", {}, withChips(move)), el("p", {}, withChips(why))),
    ];
    return el(
      "li",
      {},
      button(`advice-${place}`, label, () => play(move)),
    );
  };
  const shown = all ? moves : moves.slice(0, BEST_FEW);
  const showAll = () => change(advice, { all: true });
  return el(
    "div",
    { class: "advice" },
    el("ol", {}, shown.map(row)),
    shown.length < moves.length &&
      button("all-advice", `Show all ${moves.length} moves`, showAll, { style: "quiet" }),
    el(
      "p",
      { class: "footnote" },
      `The coach's pick is first. Each has your chance to win ${gameName(rules)}.`,
    ),
  );
}

export const doubtList = (doubts) =>
  doubts.filter(Boolean).map((doubt) => el("p", { class: "error" }, withChips(doubt)));

export function adviceDialog(advice) {
  const { position, wish, busy } = state;
  const { opponent = orDefault(wish.opponents[0], advice.able) } = advice;
  const opponents = Array(position.players - 1).fill(opponent);
  const playOn = () =>
    deal({ variant: position.variant, watch: null, opponents }, asked(position), here());
  const play = (move) => follow(asked(position), move);
  return {
    content: [
      el("h2", { id: "advice-title", tabindex: -1, autofocus: true }, "The coach's advice"),
      el("p", { class: "footnote" }, "Tap the move that you make, to follow the game from there."),
      doubtList([doubtAboutRule(position), ...advice.doubts]),
      adviceList(advice, rulesOf(position), play),
      opponentMenu("opponent", "Or play on against", advice.able, opponent, (opponent) =>
        change(advice, { opponent }),
      ),
    ],
    actions: [
      button("advice-play", "Play on", playOn, { disabled: busy }),
      button("close-advice", "Back to the cards", closeDialog, { style: "primary" }),
    ],
  };
}
