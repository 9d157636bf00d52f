// The games that the server keeps, newest first.

import { button, el } from "../dom.js";
import { askForGame, listGames, openGame } from "../navigation.js";
import { state } from "../state.js";
import { whoWins } from "../words.js";

export function gamesDialog({ games, more }) {
  const older = () => listGames(Math.min(4 * games.length, 9999));
  return {
    content: [
      el("h2", { id: "games-title" }, "Your games"),
      games.length
        ? games.map(row)
        : el("p", { class: "footnote" }, "Each game that you start is kept here."),
    ],
    actions: [
      more &&
        button("older-games", "Show older games", older, { style: "quiet", disabled: state.busy }),
      button("leave-games", "Back", askForGame),
    ],
  };
}

function row({ id, changed, names, variant, scores, winners }) {
  const when = new Date(changed * 1000).toLocaleString([], {
    dateStyle: "short",
    timeStyle: "short",
  });
  const standing = winners.length ? whoWins(names, winners, "it") : "Unfinished";
  const label = [
    el("b", {}, names.join(", ")),
    el("small", {}, [standing, scores.join("–"), variant, when].filter(Boolean).join(" · ")),
  ];
  return button(`game-${id}`, label, () => openGame(id), { style: "game", disabled: state.busy });
}
