// The games that the server keeps, newest first.

import { chip, withChips } from "../cards.js";
import { aria, button, el } from "../dom.js";
import { askForGame, goTo, listGames } from "../navigation.js";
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

function row({ id, changed, names, variant, scores, winners, first_hand, origin, followed }) {
  const when = new Date(changed * 1000).toLocaleString([], {
    dateStyle: "short",
    timeStyle: "medium",
  });
  const path = `${followed ? "table" : "game"}/${id}`;
  const open = state.screen?.place?.path.endsWith(path);
  const standing = winners.length ? whoWins(names, winners, "it") : "Unfinished";
  const label = [
    el("b", {}, followed ? `At a real table for ${names.length}` : names.join(", ")),
    el("span", { class: "haul" }, first_hand.map(chip), open && el("em", {}, "Open now")),
    origin && el("small", {}, withChips(`Played on from ${origin}`)),
    el("small", {}, [standing, scores.join("–"), variant, when].filter(Boolean).join(" · ")),
  ];
  return button(`game-${id}`, label, () => goTo({ path }), {
    style: "game",
    disabled: state.busy,
    "aria-current": aria(open),
  });
}
