// The whole page, as the state has it.

import { gamesDialog } from "./dialogs/games.js";
import { foldDialog, helpDialog } from "./dialogs/help.js";
import { opponentMenu, orDefault } from "./dialogs/opponents.js";
import { setupDialog } from "./dialogs/setup.js";
import { aside, button, Dialog, el } from "./dom.js";
import { movesDialog } from "./following/moves.js";
import { followingView } from "./following/screen.js";
import { gameView } from "./game/screen.js";
import { summaryDialog } from "./game/summary.js";
import { askForGame, goTo, replaceAbsent } from "./navigation.js";
import { adviceDialog } from "./position/advice.js";
import { positionView } from "./position/screen.js";
import { reviewView } from "./review/screen.js";
import { change, closeDialog, showDialog, state } from "./state.js";
import { toast } from "./table/prompt.js";
import { sentence } from "./words.js";

/** Each gives the `main` element, the `setting` in words, and a `status` that the styles use. */
const SCREENS = {
  game: gameView,
  table: followingView,
  review: reviewView,
  position: positionView,
  absent: absentView,
  failed: failedView,
};
/** Each gives the dialog's `content` and the `actions` of its footer. */
const DIALOGS = {
  setup: setupDialog,
  games: gamesDialog,
  help: helpDialog,
  fold: foldDialog,
  summary: summaryDialog,
  advice: adviceDialog,
  moves: movesDialog,
};

export function page() {
  const { screen, dialog, busy } = state;
  const { main, setting, status, step } = screen ? SCREENS[screen.kind](screen) : {};
  // The prompt already says that an agent is to move.
  const waits = busy || (screen?.pending && status !== "waiting");
  return el(
    "div",
    { id: "frame", "data-status": status, "data-step": step },
    header(setting),
    screen?.scene?.unsaved && unsavedNotice(screen.scene.unsaved),
    main,
    dialog && modal(dialog),
    waits && el("p", { id: "waiting", role: "status" }, "Waiting for the server…"),
  );
}

function header(setting) {
  const { screen, lastGame, setup, busy } = state;
  const back = screen?.place?.from ?? (["review", "position"].includes(screen?.kind) && lastGame);
  const quiet = { style: "quiet", disabled: !setup || busy, ...aside };
  return el(
    "header",
    {},
    el("h1", {}, "Red", el("img", { src: "icon.svg", alt: "7" })),
    el("p", { id: "setting" }, setting),
    back?.path && backButton(back, quiet),
    button("show-help", "Help", () => showDialog({ kind: "help" }), quiet),
    button("show-setup", "New game", askForGame, quiet),
  );
}

function backButton(place, attributes) {
  const name = place.path.split("/")[0];
  const label = [el("span", { class: "roomy" }, "Back to "), name];
  return button("back", label, () => goTo(place), {
    ...attributes,
    "aria-label": `Back to ${name}`,
  });
}

const unsavedNotice = (why) =>
  el("p", { id: "unsaved", role: "alert" }, el("b", {}, "Not saved. "), sentence(why));

function modal(dialog) {
  const dismiss = state.screen ? closeDialog : dialog.kind !== "setup" && askForGame;
  const { content, actions } = DIALOGS[dialog.kind](dialog);
  return el(
    Dialog,
    {
      key: dialog.kind,
      id: dialog.kind,
      dismiss: !state.busy && dismiss,
    },
    content,
    el(
      "footer",
      {},
      state.error && el("p", { class: "error", role: "alert" }, state.error),
      actions,
    ),
  );
}

/** A screen that only speaks, and offers a way on. */
function notice(message, ...controls) {
  const words = [el("p", { role: "alert" }, message), toast()];
  return { main: el("main", { key: "failed", id: "failed" }, words, controls), status: "failed" };
}

const primary = () => ({ style: "primary", disabled: state.busy });

function failedView({ message, retry }) {
  return notice(message, button("retry", "Try again", retry, primary()));
}

function absentView(screen) {
  const { message, opponents, chosen = orDefault(null, opponents) } = screen;
  return notice(
    message,
    opponentMenu("opponent", "Opponent", opponents, chosen, (chosen) => change(screen, { chosen })),
    button("play-on", "Play on", () => replaceAbsent(screen, chosen), primary()),
  );
}
