// What a live game shows.

import { button, segments } from "../dom.js";
import { askForGame } from "../navigation.js";
import { change, state } from "../state.js";
import { tableView } from "../table/board.js";
import { lastTurn, logPanel, rulePanel } from "../table/sidebar.js";
import { settingOf, whyItEnded } from "../words.js";
import { guidance } from "./guidance.js";
import { advance, isOver, refresh, summarise } from "./live.js";
import { headline, namesIn, onwards } from "./summary.js";
import { turnOf } from "./turn.js";

const PACES = [
  [2200, "Slow"],
  [1200, "Normal"],
  [500, "Fast"],
  [0, "No pauses"],
];

export function gameView(game) {
  const { scene, draft } = game;
  const picture = draft?.preview(scene.picture) ?? scene.picture;
  const pace = paceControl(game, "pace");
  const panels = [rulePanel(picture, scene.rules), logPanel(scene.log, picture, scene.rules, pace)];
  return {
    main: tableView(picture, scene.rules, message(game), panels, { turn: turnOf(game) }),
    setting: settingOf(scene, picture),
    status: game.stalled ? "stalled" : scene.status,
    step: scene.step,
  };
}

function paceControl(game, id) {
  return segments(id, "Pace of the agents", PACES, state.pace, (pace) => {
    game.skipping = false;
    change(state, { pace });
  });
}

function message(game) {
  if (game.stalled) return stalled(game);
  if (game.draft) return guidance(game);
  return isOver(game.scene) ? concluded(game) : waiting(game);
}

function stalled(game) {
  const primary = { style: "primary", disabled: game.pending };
  const action =
    game.stalled.status === 404
      ? button("start-anew", "New game", askForGame, primary)
      : button("retry", "Try again", () => refresh(game), primary);
  return { title: game.stalled.message, prospect: "loses", actions: [action] };
}

/** The buttons keep their places while the moves go by. */
function waiting(game) {
  const { scene, paused, skipping, pending } = game;
  const { picture, log, watching } = scene;
  const out = !watching && picture.seats[0].out;
  const mover = picture.seats[picture.to_move].name;
  const togglePause = () => change(game, { paused: !paused, skipping: false });
  const skip = () => change(game, { skipping: true });
  return {
    title: lastTurn(log, picture) || "The cards are dealt",
    detail: [out && "You are out of this round. ", `${mover} is to move…`],
    fromSidebar: paceControl(game, "near-pace"),
    actions: [
      watching &&
        button("next-move", "Next move", () => advance(game), { disabled: !paused || pending }),
      watching && button("pause", paused ? "Resume" : "Pause", togglePause, { meaning: paused }),
      (out || watching) && button("skip", "Skip ahead", skip, { disabled: paused || skipping }),
    ],
  };
}

/** There are no buttons until the summary has opened, since it would take a press from them. */
function concluded(game) {
  const { scene, summarised } = game;
  const result = button("show-summary", "Result", () => summarise(game), { style: "quiet" });
  return {
    title: headline(scene),
    detail: whyItEnded(namesIn(scene), scene.results.at(-1)),
    actions: summarised && [result, ...onwards(game, "table")],
  };
}
