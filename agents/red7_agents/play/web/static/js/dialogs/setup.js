// The dialog that sets up a game.

import { api } from "../api.js";
import { cardFace } from "../cards.js";
import { button, byId, el, menu } from "../dom.js";
import { deal, listGames, reviewFile } from "../navigation.js";
import { enterAnew } from "../position/screen.js";
import { change, closeDialog, state } from "../state.js";
import { agentOptions, opponentMenu, orDefault, researchSwitch } from "./opponents.js";

const FAN = ["V1", "I2", "B3", "G4", "Y5", "O6", "R7"];
const GAMES = [
  ["basic", "Basic", "One quick round. Start here."],
  ["advanced", "Advanced", "Draw cards, and play for points."],
  ["full", "Full", "Points, and odd cards have powers."],
];
const DECKS = [
  ["", "49 cards"],
  ["mini", "Mini, 12"],
  ["tiny", "Tiny, 9"],
];
const PLAYERS = [2, 3, 4].map((count) => [count, count]);

function partsOf(variant) {
  const [, deck = "", switches] = variant.match(/^(tiny|mini|\dx\dx\d)?\+?(.*)$/);
  return { deck, switches: switches || "basic" };
}

/** Learns which agents are `able` to play the dialog's game, and replaces any that is not. */
async function findOpponents(dialog) {
  const setting = () => [dialog.wish.variant, dialog.wish.opponents.length + 1];
  const asked = (dialog.asked = String(setting()));
  try {
    const able = await api.opponents(...setting());
    if (dialog.asked !== asked) return;
    const { watch, opponents } = dialog.wish;
    const seats = {
      watch: watch && orDefault(watch, able),
      opponents: opponents.map((name) => orDefault(name, able)),
    };
    change(dialog, { able, wish: { ...dialog.wish, ...seats } });
  } catch (error) {
    if (state.dialog === dialog && dialog.asked === asked) change(state, { error: error.message });
  }
}

export function setupDialog(dialog) {
  if (!dialog.asked) findOpponents(dialog);
  const { wish } = dialog;
  const { deck, switches } = partsOf(wish.variant);
  const first = partsOf(state.wish.variant);
  const edit = (changes) => {
    dialog.wish = { ...wish, ...changes };
    change(state, { error: "" });
    findOpponents(dialog);
  };
  const setVariant = (...parts) => edit({ variant: parts.filter(Boolean).join("+"), target: null });
  const setPlayers = (count) => {
    const opponent = (_, index) => wish.opponents[index] ?? wish.opponents[0];
    edit({ opponents: Array.from({ length: count - 1 }, opponent) });
  };
  const content = [
    el(
      "div",
      { id: "fan", "aria-hidden": "true" },
      FAN.map((card) => cardFace(card)),
    ),
    el("h2", { id: "setup-title" }, "Be winning, or be out"),
    el(
      "p",
      { class: "lead" },
      "Add a card to your row, or discard one to change the rule. ",
      "End each turn in the lead, and outlast everyone. The table guides you.",
    ),
    otherWays(wish),
    tiles("Game", "variant", including(GAMES, first.switches), switches, (s) =>
      setVariant(deck, s),
    ),
    tiles("Deck", "deck", including(DECKS, first.deck), deck, (d) => setVariant(d, switches)),
    deck &&
      state.setup.variants[`${deck}+${switches}`]?.scoring &&
      el("p", { class: "footnote" }, "On a small deck, the match ends when the cards run short."),
    tiles("Players", "players", PLAYERS, wish.opponents.length + 1, setPlayers),
    seats(dialog, edit),
  ];
  const actions = [
    state.screen &&
      button("cancel-setup", "Cancel", closeDialog, { style: "quiet", disabled: state.busy }),
    button("deal", "Deal", () => deal(wish), {
      style: "primary",
      disabled: state.busy,
      autofocus: true,
    }),
  ];
  return { content, actions };
}

// The command line can ask for sizes, or a mix of switches, that have no tile.
function including(options, value) {
  if (options.some(([usual]) => usual === value)) return options;
  return [...options, [value, "Custom", value.replaceAll("+", " + ")]];
}

function tiles(legend, name, options, chosen, choose) {
  const tile = ([value, title, note]) => {
    const radio = { type: "radio", name, value, checked: value === chosen };
    const input = el("input", { ...radio, onChange: () => choose(value) });
    return el("label", { key: value }, input, el("b", {}, title), note && el("small", {}, note));
  };
  return el("fieldset", { class: "tiles" }, el("legend", {}, legend), options.map(tile));
}

function seats({ wish: { watch, opponents }, able = state.setup.agents }, edit) {
  const rival = (name, index) =>
    opponentMenu(`seat-${index + 1}`, `Opponent ${index + 1}`, able, name, (other) =>
      edit({ opponents: opponents.with(index, other) }),
    );
  const watchers = agentOptions(able, watch).map(([name, text]) => [name, `Watch ${text}`]);
  const own = menu("seat-0", "Your seat", [["", "You"], ...watchers], watch ?? "", (name) =>
    edit({ watch: name || null }),
  );
  return [el("div", { id: "seats" }, opponents.map(rival), own), researchSwitch()];
}

function otherWays({ variant, opponents }) {
  const onChange = async ({ target }) => {
    if (target.files.length) await reviewFile(target.files[0]);
    target.value = "";
  };
  const way = (id, label, click) => button(id, label, click, { disabled: state.busy });
  return el(
    "nav",
    {},
    way("list-games", "Your games", () => listGames()),
    way("open-record", "Open a saved game", () => byId("record-file").click()),
    way("edit-position", "At a real table", () => enterAnew(variant, opponents.length + 1)),
    el("input", { id: "record-file", type: "file", accept: ".json", hidden: true, onChange }),
  );
}
