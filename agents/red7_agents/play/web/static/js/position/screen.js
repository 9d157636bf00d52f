// Setting up a position by tapping cards, to ask for advice on it or to play on from it.

import { api } from "../api.js";
import { cardFace, chip, withChips } from "../cards.js";
import { button, classes, el, menu } from "../dom.js";
import { glyph } from "../glyphs.js";
import { deal } from "../navigation.js";
import { attempt, change, closeDialog, state } from "../state.js";
import { capital, counted, gameName, ruleText } from "../words.js";
import * as cards from "./cards.js";

const RIVALS = ["Next player", "Third player", "Fourth player"];
const ZONES = {
  hand: "Your hand",
  "palette-0": "Your palette",
  canvas: "Canvas",
  scored: "Scored",
};
const PHASES = [
  ["turn", "Start of my turn"],
  ["after one", "My 1 acts"],
  ["after three", "My 3 has drawn"],
  ["after five", "My 5 acts"],
  ["after seven", "My 7 acts"],
  ["finish", "After the action"],
];

const zoneName = (zone) => ZONES[zone] ?? `${RIVALS[zone.at(-1) - 1]}'s palette`;

const edit = (changes) => change(state, { position: { ...state.position, ...changes }, error: "" });

function playOn() {
  const { variant, players, opponent } = state.position;
  const opponents = Array(players - 1).fill(opponent);
  deal({ variant, watch: null, opponents }, cards.asked(state.position));
}

const askForAdvice = () =>
  attempt(async () => {
    const { position } = state;
    const advice = await api.advice(cards.asked(position));
    if (state.position === position) change(state, { dialog: { kind: "advice", ...advice } });
  });

export function positionView(screen) {
  const { position, busy: disabled } = state;
  const zones = cards.zonesOf(position);
  const zone = zones.includes(screen.zone) ? screen.zone : "hand";
  const row = (name) =>
    zoneRow(position, name, name === zone, () => change(screen, { zone: name }));
  const clear = () => {
    screen.zone = "hand";
    edit(cards.newPosition(position.opponent, position.variant, position.players));
  };
  const main = el(
    "main",
    { key: "position", id: "position" },
    el(
      "div",
      { id: "zones" },
      setting(position),
      zones.map(row),
      rulePicker(position),
      extras(position),
    ),
    el(
      "div",
      { id: "picker" },
      el("p", {}, "Tap the cards for ", el("b", {}, zoneName(zone).toLowerCase())),
      deck(position, zone),
      el(
        "footer",
        {},
        button("clear", "Clear", clear, { style: "quiet", disabled }),
        button("play-position", "Play on", playOn, { disabled }),
        button("advise", "Advice", askForAdvice, { style: "primary", disabled }),
      ),
    ),
  );
  return { main, setting: "Your own table", status: "position" };
}

function setting({ variant, players }) {
  const variants = Object.keys(cards.VARIANTS).map((name) => [name, capital(name)]);
  const counts = [2, 3, 4].map((count) => [count, count]);
  return el(
    "div",
    { class: "menus" },
    menu("position-variant", "Game", variants, variant, (variant) => edit({ variant })),
    menu("position-players", "Players", counts, players, (n) => edit({ players: Number(n) })),
  );
}

function extras({ variant, phase, opponent }) {
  const agents = state.setup.agents.map((name) => [name, name]);
  return el(
    "div",
    { class: "menus" },
    cards.VARIANTS[variant].actions &&
      menu("phase", "Step", PHASES, phase, (phase) => edit({ phase })),
    menu("opponent", "Play on against", agents, opponent, (opponent) => edit({ opponent })),
  );
}

function zoneRow(position, zone, chosen, choose) {
  const held = cards.cardsIn(position, zone);
  const label = [el("b", {}, zoneName(zone)), held.map(chip)];
  return el(
    "div",
    { key: zone, class: classes("zone", chosen && "chosen") },
    button(`zone-${zone}`, label, choose, { "aria-pressed": chosen }),
    zone.startsWith("palette") && seatFacts(position, Number(zone.at(-1))),
  );
}

function seatFacts(position, seat) {
  const { sizes, scoring } = cards.VARIANTS[position.variant];
  const set = (name, value) => edit({ [name]: position[name].with(seat, value) });
  const size = cards.handSize(position, seat);
  const resize = (name, sign, to) =>
    button(`${name}-${seat}`, sign, () => set("handSizes", to), {
      disabled: to < 0 || to > sizes[2],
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
      el("output", {}, `holds ${counted(size, "card")}`),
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
    cards.rulesOf(position).map(swatch),
  );
}

function deck(position, zone) {
  const pick = (card) => edit(cards.toggled(position, card, zone));
  const face = (card) => {
    const at = cards.zoneOf(position, card);
    const marks = [at === zone ? "here" : at && "elsewhere"];
    return cardFace(card, { marks, pick, note: at && zoneName(at), "aria-pressed": at === zone });
  };
  const rows = cards.deckOf(position).map((row) => el("div", {}, row.map(face)));
  return el("div", { id: "all-cards" }, rows);
}

export function adviceDialog({ moves, doubts }) {
  const variant = cards.VARIANTS[state.position.variant];
  const row = ({ move, percent, why }) =>
    el(
      "li",
      {},
      el("b", { class: "percent" }, `${percent}%`),
      el("div", {}, el("b", {}, withChips(move)), el("p", {}, withChips(why))),
    );
  const rough =
    variant.sizes[0] < 7 && " The coach has never played so small a deck, so these are rough.";
  return {
    content: [
      el("h2", { id: "advice-title", tabindex: -1, autofocus: true }, "The coach's advice"),
      el(
        "p",
        { class: "footnote" },
        `Its pick first, with your chance to win ${gameName(variant)}.`,
        rough,
      ),
      doubts.map((doubt) => el("p", { class: "error" }, doubt)),
      el("ol", {}, moves.map(row)),
    ],
    actions: [
      button("advice-play", "Play on", playOn, { disabled: state.busy }),
      button("close-advice", "Back to the cards", closeDialog, { style: "primary" }),
    ],
  };
}
