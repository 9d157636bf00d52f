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
import { askForGame, goTo, listGames, replaceAbsent, wayBack } from "./navigation.js";
import { adviceDialog } from "./position/advice.js";
import { positionView } from "./position/screen.js";
import { cancelReview, progressDialog } from "./review/progress.js";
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
  progress: progressDialog,
};

export function page() {
  const { screen } = state;
  const dialog = state.progress ? { kind: "progress" } : state.dialog;
  const { main, setting, status, step } = screen ? SCREENS[screen.kind](screen) : {};
  return el(
    "div",
    { id: "frame", "data-status": status, "data-step": step },
    header(setting),
    screen?.scene?.unsaved && unsavedNotice(screen.scene.unsaved),
    main,
    dialog ? modal(dialog) : waitNotice(),
  );
}

/** The styles show it only if the wait goes on, and later for an agent, which may be thinking. */
function waitNotice() {
  const { screen, dialog, busy, progress } = state;
  if (progress || !(busy || screen?.pending || !(screen || dialog))) return null;
  const attributes = { key: screen?.scene?.step, id: "waiting", role: "status" };
  return el("p", attributes, "Waiting for the server…");
}

function header(setting) {
  const { screen, setup, busy } = state;
  const back = screen && wayBack(screen);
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
  const name = place.isReplay ? "replay" : place.path.split("/")[0];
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
      dismiss: state.progress ? cancelReview : !state.busy && dismiss,
    },
    content,
    el(
      "footer",
      {},
      state.error && el("p", { class: "error", role: "alert" }, state.error),
      actions,
    ),
    waitNotice(),
  );
}

/** A screen that only speaks, and offers a way on. */
function notice(message, ...controls) {
  const words = [el("p", { role: "alert" }, message), toast()];
  return { main: el("main", { key: "failed", id: "failed" }, words, controls), status: "failed" };
}

const primary = () => ({ style: "primary", disabled: state.busy });

function failedView({ message, retry }) {
  if (retry) return notice(message, button("retry", "Try again", retry, primary()));
  return notice(
    message,
    button("list-games", "Your games", () => listGames()),
    button("start-anew", "New game", askForGame, primary()),
  );
}

function absentView(screen) {
  const { message, opponents, chosen = orDefault(null, opponents) } = screen;
  return notice(
    message,
    opponentMenu("opponent", "Opponent", opponents, chosen, (chosen) => change(screen, { chosen })),
    button("play-on", "Play on", () => replaceAbsent(screen, chosen), primary()),
  );
}
