// Entering a deal or a position by tapping cards, to follow the game or to ask for advice on it.
// The screen has the `zone` that takes cards, and the `past` that Undo goes back through.

import { api } from "../api.js";
import { chip } from "../cards.js";
import { button, classes, el, menu } from "../dom.js";
import { glyph } from "../glyphs.js";
import { correctStart, follow, goTo } from "../navigation.js";
import { attempt, change, state } from "../state.js";
import { rememberPosition } from "../tab.js";
import { toast } from "../table/prompt.js";
import { capital, counted, ruleText, variantName } from "../words.js";
import { doubtList } from "./advice.js";
import * as cards from "./cards.js";
import { coloursOf, deckGrid } from "./deck.js";

const ZONES = {
  hand: "Your hand",
  "palette-0": "Your palette",
  "palette-1": "Player 2",
  "palette-2": "Player 3",
  "palette-3": "Player 4",
  canvas: "Canvas",
  scored: "Scored",
};
const REQUESTS = {
  hand: "your hand",
  "palette-0": "your palette",
  "palette-1": "the next player's palette",
  "palette-2": "the third player's palette",
  "palette-3": "the fourth player's palette",
  canvas: "the canvas, the top card last",
  scored: "the cards scored earlier",
};
const PHASES = [
  ["turn", "Start of my turn"],
  ["after one", "My 1 acts"],
  ["after three", "My 3 has drawn"],
  ["after five", "My 5 acts"],
  ["after seven", "My 7 acts"],
  ["finish", "After the action"],
];

/** Opens the editor with no cards. Undo brings back those that it had. */
export async function enterAnew(variant, players) {
  await goTo({ path: "position" });
  const name = variant.replace(/\+basic$/, "");
  edit(cards.newPosition(name in state.setup.variants ? name : state.position.variant, players));
}

function setPosition(position) {
  rememberPosition(position);
  change(state, { position, error: "" });
}

/** `tapped` is the card whose tap this is. */
function edit(changes, tapped) {
  const { screen, position } = state;
  screen.past.push({ position, zone: screen.zone, tapped });
  const edited = { ...position, ...changes };
  if (tapped) screen.zone = cards.nextOfDeal(edited, screen.zone);
  setPosition(edited);
}

function undo(screen) {
  const { position, zone } = screen.past.pop();
  screen.zone = zone;
  setPosition(position);
}

/** A second tap takes the first back, so that the card returns to just where it was. */
function tap(screen, card) {
  if (screen.past.at(-1)?.tapped === card) return undo(screen);
  const { position } = state;
  const full = cards.handSize(position, 0) >= cards.rulesOf(position).hand_size;
  if (full && screen.zone === "hand" && cards.zoneOf(position, card) !== "hand")
    change(state, { error: "Your hand is full. Tap a wrong card first, or another row." });
  else edit(cards.toggled(position, card, screen.zone), card);
}

function choose(screen, zone) {
  delete screen.past.at(-1)?.tapped; // its next tap moves it here
  change(screen, { zone });
}

const askForAdvice = () =>
  attempt(async () => {
    const { position } = state;
    const advice = await api.advice(cards.asked(position));
    if (state.position === position) change(state, { dialog: { kind: "advice", ...advice } });
  });

export function positionView(screen) {
  const { position } = state;
  const zones = cards.zonesOf(position);
  const row = (zone) => zoneRow(position, zone, zone === screen.zone, () => choose(screen, zone));
  const deck = deckGrid(cards.rulesOf(position), {
    pick: (card) => tap(screen, card),
    chosen: cards.cardsIn(position, screen.zone),
    elsewhere: (card) => ZONES[cards.zoneOf(position, card)],
  });
  const main = el(
    "main",
    { key: "position", id: "position" },
    el("div", { id: "zones" }, setting(screen, position), zones.map(row), rulePicker(position)),
    el(
      "div",
      { id: "picker" },
      toast() || el("p", {}, lastTap(screen, position)),
      deck,
      el("footer", {}, actions(screen, position)),
    ),
  );
  return { main, setting: "At a real table", status: "position" };
}

/** Asks for cards, unless one has just been taken from another zone. */
function lastTap({ past, zone }, position) {
  const { tapped, position: before } = past.at(-1) ?? {};
  const from = tapped && cards.zoneOf(position, tapped) && cards.zoneOf(before, tapped);
  if (from) return [chip(tapped), ` has moved from: ${ZONES[from]}`];
  return ["Tap ", el("b", {}, REQUESTS[zone])];
}

function actions(screen, position) {
  const disabled = state.busy;
  const clear = () => {
    edit(cards.newPosition(position.variant, position.players));
    change(screen, { zone: "hand" });
  };
  const { corrects } = screen.place;
  const begin = () => (corrects ? correctStart : follow)(cards.asked(position), corrects);
  return [
    button("undo", "Undo", () => undo(screen), { style: "quiet", disabled: !screen.past.length }),
    button("clear", "Clear", clear, { style: "quiet", disabled }),
    !corrects && button("advise", "Advice", askForAdvice, { disabled }),
    button("follow", corrects ? "Confirm" : "Follow", begin, { style: "primary", disabled }),
  ];
}

function setting(screen, position) {
  const { variant, players, phase } = position;
  const variants = Object.keys(state.setup.variants).map((name) => [name, variantName(name)]);
  const counts = [2, 3, 4].map((count) => [count, `${count} players`]);
  const set = (changes) => {
    edit(changes);
    if (!cards.zonesOf(state.position).includes(screen.zone)) change(screen, { zone: "hand" });
  };
  return el(
    "div",
    { class: "menus" },
    menu("position-variant", "Game", variants, variant, (variant) => set({ variant })),
    menu("position-players", "Players", counts, players, (n) => set({ players: Number(n) })),
    cards.rulesOf(position).actions &&
      menu("phase", "Step", PHASES, phase, (phase) => set({ phase })),
  );
}

function zoneRow(position, zone, chosen, choose) {
  const held = cards.cardsIn(position, zone);
  const { draw, actions } = cards.rulesOf(position);
  const deck = el("span", { class: "facts" }, `leaves ${cards.deckSize(position)} in the deck`);
  const label = [el("b", {}, ZONES[zone]), held.map(chip)];
  return el(
    "div",
    { key: zone, class: classes("zone", chosen && "chosen") },
    button(`zone-${zone}`, label, choose, { "aria-pressed": chosen }),
    zone.startsWith("palette") && seatFacts(position, Number(zone.at(-1))),
    zone === "canvas" && (draw || actions) && deck,
  );
}

function seatFacts(position, seat) {
  const { hand_size, scoring } = cards.rulesOf(position);
  const set = (name, value) => edit({ [name]: position[name].with(seat, value) });
  const size = cards.handSize(position, seat);
  const resize = (name, sign, to) =>
    button(`${name}-${seat}`, sign, () => edit(cards.resized(position, seat, to)), {
      disabled: to < 0 || to > hand_size,
      "aria-label": `${name} cards in hand`,
    });
  const score = {
    id: `score-${seat}`,
    type: "number",
    min: 0,
    placeholder: "0",
    value: position.scores[seat],
    onInput: (event) => set("scores", event.target.value),
  };
  const out = position.out[seat];
  return el(
    "div",
    { class: "facts" },
    seat > 0 && [
      resize("fewer", "−", size - 1),
      el("output", {}, counted(size, "card")),
      resize("more", "+", size + 1),
      position.players > 2 &&
        button(`out-${seat}`, "Out", () => set("out", !out), { "aria-pressed": out }),
    ],
    scoring && el("label", {}, el("input", score), " pts"),
  );
}

function rulePicker(position) {
  const swatch = (rule) =>
    button(`rule-${rule}`, glyph(rule), () => edit({ rule }), {
      style: `swatch ${rule}`,
      "aria-label": `${rule} rule`,
      "aria-pressed": rule === position.rule,
    });
  return el(
    "div",
    { id: "rule-picker" },
    el("p", {}, el("b", {}, `${capital(position.rule)} rule: `), ruleText[position.rule]),
    doubtList([cards.doubtAboutRule(position)]),
    coloursOf(cards.rulesOf(position)).map(swatch),
  );
}
