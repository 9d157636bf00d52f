// The entries of a game at a real table, each of which a tap corrects.

import { withChips } from "../cards.js";
import { button, el } from "../dom.js";
import { goTo, here } from "../navigation.js";
import { positionOf } from "../position/cards.js";
import { closeDialog, state } from "../state.js";
import { logLine } from "../table/sidebar.js";
import { correct, redo } from "./entries.js";

export const toldLine = (lines, picture) => lines.map((line) => [logLine(line, picture), ". "]);

function correctStart({ id, scene }) {
  const corrects = { id, step: scene.step };
  goTo({ path: "position", from: here(), corrects, position: positionOf(scene) });
}

/** The styles keep the list scrolled to its end. */
export function moveList(game, where) {
  const { told, undone, picture, rules } = game.scene;
  const disabled = state.busy || game.correcting;
  const row = (id, label, click, style) =>
    el("li", {}, button(`${where}-${id}`, el("span", {}, label), click, { style, disabled }));
  const done = told.map((lines, number) => [
    rules.scoring &&
      lines[0].round !== told[number - 1]?.[0].round &&
      el("li", { class: "label" }, `Round ${lines[0].round}`),
    row(number, toldLine(lines, picture), () =>
      number ? correct(game, number) : correctStart(game),
    ),
  ]);
  const waiting = undone.map((entry, place) => {
    const left = undone.length - 1 - place;
    return row(`undone-${left}`, ["Redo: ", withChips(entry)], () => redo(game, left), "undone");
  });
  return [
    el("p", { class: "footnote" }, "Tap a step to correct it. The later ones are kept."),
    el("div", { class: "log entries" }, el("ol", {}, done, waiting)),
  ];
}

export function reviewButton({ id, scene }, name) {
  const disabled = state.busy || !scene.entries.length;
  return button(name, "Review", () => goTo({ path: `review/table/${id}` }), { disabled });
}

export function movesDialog() {
  return {
    content: [el("h2", { id: "moves-title" }, "Moves"), moveList(state.screen, "move")],
    actions: [
      reviewButton(state.screen, "moves-review"),
      button("close-moves", "Close", closeDialog, { style: "primary", autofocus: true }),
    ],
  };
}
