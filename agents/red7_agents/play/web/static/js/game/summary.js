// The dialog at the end of a round or a game.

import { cardFace, cardRow, chip } from "../cards.js";
import { button, classes, el } from "../dom.js";
import { glyph } from "../glyphs.js";
import { deal, goTo, saveGame } from "../navigation.js";
import { closeDialog, state } from "../state.js";
import { counted, gameName, ruleText, whoWins, whyItEnded } from "../words.js";
import { advance } from "./live.js";

export const namesIn = (scene) => scene.picture.seats.map((seat) => seat.name);

export function headline(scene) {
  const names = namesIn(scene);
  if (scene.status === "game over") return whoWins(names, scene.winners, gameName(scene.rules));
  return whoWins(names, [scene.results.at(-1).winner], `round ${scene.picture.round}`);
}

/** The buttons that lead on from a finished round. Both the table and the dialog have them. */
export function onwards(game, where) {
  const { id, scene } = game;
  const disabled = state.busy || game.pending;
  const action = (name, label, click, style) =>
    button(`${where}-${name}`, label, click, {
      style,
      disabled,
      autofocus: style === "primary" && where === "summary",
    });
  const nextRound = () => {
    advance(game);
    closeDialog();
  };
  if (scene.status === "round over") return [action("next", "Next round", nextRound, "primary")];
  const [watch, ...opponents] = scene.agents;
  const again = { variant: scene.variant, target: scene.rules.target, watch, opponents };
  return [
    action("save", "Save", () => saveGame(id), "quiet"),
    action("review", "Review", () => goTo({ path: `review/game/${id}` })),
    action("again", "Play again", () => deal(again), "primary"),
  ];
}

export function summaryDialog() {
  const { scene } = state.screen;
  const result = scene.results.at(-1);
  const matchIsOver = scene.status === "game over" && scene.rules.scoring;
  const winners = scene.status === "game over" ? scene.winners : [result.winner];
  const content = [
    el("div", { class: classes("medal", winners.includes(0) && "won") }, glyph("crown")),
    el("h2", { id: "summary-title" }, headline(scene)),
    matchIsOver && el("p", { class: "lead" }, whyTheMatchEnded(scene)),
    matchIsOver && el("h3", { class: "label" }, "The last round"),
    el("p", { class: "lead" }, explanation(scene, result)),
    result.cards.length > 0 && cardRow(result.cards, (card) => cardFace(card)),
    scene.rules.scoring && scoreboard(scene),
  ];
  const leave = button("see-table", "See the table", closeDialog, { style: "quiet" });
  return { content, actions: [leave, ...onwards(state.screen, "summary")] };
}

function whyTheMatchEnded({ picture, points_to_win }) {
  const reached = points_to_win && picture.seats.find((seat) => seat.score >= points_to_win);
  if (reached) return `${reached.name} reached the target of ${counted(points_to_win, "point")}.`;
  return "Too few cards are left for another round, so the highest score wins.";
}

function explanation(scene, result) {
  const names = namesIn(scene);
  const feat = scene.rules.scoring ? `scored ${counted(result.points, "point")}` : "stayed in";
  const under = `under ${result.rule} (${ruleText[result.rule]})${scene.picture.tie}`;
  return `${whyItEnded(names, result)} ${names[result.winner]} ${feat} ${under}.`;
}

function scoreboard({ picture, results, points_to_win }) {
  const max = points_to_win ?? Math.max(1, ...picture.seats.map((s) => s.score));
  const rows = picture.seats.map((seat, index) => {
    const won = results.filter((result) => result.winner === index);
    return el(
      "li",
      {},
      el("b", {}, seat.name),
      el("progress", { value: seat.score, max, "aria-label": "points" }),
      el("span", {}, el("b", {}, seat.score), points_to_win && ` / ${max}`),
      el(
        "div",
        {},
        won.map((result) => el("span", { class: "haul" }, result.cards.map(chip))),
      ),
    );
  });
  return el("ol", { class: "scoreboard" }, rows);
}
