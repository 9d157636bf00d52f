// The dialog at the end of a round or a game.

import { cardFace, cardRow, chip } from "./cards.js";
import { button, byId, classes, el, fill } from "./dom.js";
import { glyph } from "./glyphs.js";
import { counted, gameName, ruleText, whoWins } from "./words.js";

const namesIn = (scene) => scene.picture.seats.map((seat) => seat.name);

export function headline(scene) {
  const names = namesIn(scene);
  if (scene.status === "game over") return whoWins(names, scene.winners, gameName(scene.rules));
  return whoWins(names, [scene.results.at(-1).winner], `round ${scene.picture.round}`);
}

export function showSummary(scene, actions) {
  if (document.querySelector("dialog[open]")) return;
  const dialog = byId("summary");
  const result = scene.results.at(-1);
  const winners = scene.status === "game over" ? scene.winners : [result.winner];
  const cards = result.cards.map((card) => cardFace(card));
  fill(
    dialog,
    el("div", { class: classes("medal", winners.includes(0) && "won") }, glyph("crown")),
    el("h2", { id: "summary-title" }, headline(scene)),
    el("p", { class: "lead" }, explanation(scene, result)),
    cards.length > 0 && cardRow(cards),
    scene.rules.scoring && scoreboard(scene),
    el(
      "footer",
      {},
      button("See the table", () => dialog.close(), { style: "quiet" }),
      actions,
    ),
  );
  dialog.showModal();
  dialog.querySelector(".primary").focus();
}

function explanation(scene, { winner, rule, points }) {
  const name = namesIn(scene)[winner];
  const under = `under ${rule} (${ruleText[rule]})`;
  if (!scene.rules.scoring) return `${name} stayed in the longest, ending ${under}.`;
  const short = scene.picture.seats.every((seat) => seat.score < scene.points_to_win);
  const outOfCards = scene.status === "game over" && short;
  return [
    `${name} scored ${counted(points, "point")} ${under}.`,
    outOfCards && " Too few cards are left for another round.",
  ];
}

function scoreboard({ picture, results, points_to_win }) {
  const rows = picture.seats.map((seat, index) => {
    const won = results.filter((result) => result.winner === index);
    return el(
      "li",
      {},
      el("b", {}, seat.name),
      el("progress", { value: seat.score, max: points_to_win, "aria-label": "points" }),
      el("span", {}, el("b", {}, seat.score), ` / ${points_to_win}`),
      el(
        "div",
        {},
        won.map((result) => el("span", { class: "haul" }, result.cards.map(chip))),
      ),
    );
  });
  return el("ol", { class: "scoreboard" }, rows);
}
