// A position from a real table, as the person has entered it so far. The server judges it.

import { state } from "../state.js";
import { colourOf } from "../words.js";
import { deckOf } from "./deck.js";

const SEATS = [0, 1, 2, 3];

/** The browser stores this. A change to its shape needs a new key in tab.js. */
export function newPosition(variant, players) {
  return {
    variant,
    players,
    /** Each placed card with its zone, oldest first: "hand", "canvas", "scored" or "palette-N". */
    placed: [],
    rule: "red",
    phase: "turn",
    /** How many fewer cards each rival holds than their palette accounts for. */
    spent: SEATS.map(() => 0),
    /** As typed. */
    scores: SEATS.map(() => ""),
    out: SEATS.map(() => false),
  };
}

/** Where a followed game started. */
export function positionOf({ variant, rules, seen }) {
  const { hand, palettes, hand_sizes, canvas, scored, scores = [], out = [], rule, phase } = seen;
  const zones = { hand, canvas, scored };
  palettes.forEach((cards, seat) => (zones[`palette-${seat}`] = cards));
  const position = {
    ...newPosition(variant, rules.players),
    placed: Object.entries(zones).flatMap(([zone, cards = []]) => cards.map((c) => [c, zone])),
    rule,
    phase: phase ?? "turn",
    scores: SEATS.map((seat) => String(scores[seat] || "")),
    out: SEATS.map((seat) => out.includes(seat)),
  };
  hand_sizes.forEach((size, seat) => (position.spent[seat] = unspent(position, seat) - size));
  return position;
}

export const rulesOf = ({ variant }) => state.setup.variants[variant];

export const seatsOf = ({ players }) => SEATS.slice(0, players);

export function zonesOf(position) {
  const palettes = seatsOf(position).map((seat) => `palette-${seat}`);
  return ["hand", ...palettes, "canvas", ...(rulesOf(position).scoring ? ["scored"] : [])];
}

/** What was entered for another game or more players is kept, in case they come back. */
export function zoneOf(position, card) {
  const zone = position.placed.find(([placed]) => placed === card)?.[1];
  return zonesOf(position).includes(zone) ? zone : null;
}

export function cardsIn(position, zone) {
  const deck = deckOf(rulesOf(position)).flat();
  return position.placed.filter(([card, at]) => at === zone && deck.includes(card)).map(([c]) => c);
}

/** What a rival would hold who had played only to their palette. */
function unspent(position, seat) {
  const played = Math.max(0, cardsIn(position, `palette-${seat}`).length - 1);
  return rulesOf(position).hand_size - played;
}

export function handSize(position, seat) {
  if (!seat) return cardsIn(position, "hand").length;
  const size = unspent(position, seat) - position.spent[seat];
  return Math.max(0, Math.min(size, rulesOf(position).hand_size));
}

export const resized = (position, seat, size) => ({
  spent: position.spent.with(seat, unspent(position, seat) - size),
});

/** How many cards the position leaves for the deck. */
export function deckSize(position) {
  const shown = zonesOf(position).flatMap((zone) => cardsIn(position, zone));
  const hidden = seatsOf(position).map((seat) => seat && handSize(position, seat));
  const unplaced = deckOf(rulesOf(position)).flat().length - shown.length;
  return Math.max(0, unplaced - hidden.reduce((sum, size) => sum + size));
}

const topOfCanvas = (position) => cardsIn(position, "canvas").at(-1);

/** The changes for a tap on a card: into the zone, or out again. The top discard sets the rule. */
export function toggled(position, card, zone) {
  const others = position.placed.filter(([placed]) => placed !== card);
  const placed = zoneOf(position, card) === zone ? others : [...others, [card, zone]];
  const top = topOfCanvas({ ...position, placed });
  if (top === topOfCanvas(position)) return { placed };
  return { placed, rule: top ? colourOf(top) : "red" };
}

/** While a deal is entered, the zone that takes its next card. */
export function nextOfDeal(position, zone) {
  const palettes = seatsOf(position).map((seat) => `palette-${seat}`);
  const dealing = handSize(position, 0) === rulesOf(position).hand_size && zone !== "canvas";
  return (dealing && palettes.find((palette) => !cardsIn(position, palette).length)) || zone;
}

/** The server is not told the order of the canvas, so it cannot have this doubt. */
export function doubtAboutRule(position) {
  const top = topOfCanvas(position);
  const colour = top && colourOf(top);
  return (
    top && colour !== position.rule && `${top} is on top of the canvas. Is the rule ${colour}?`
  );
}

/** As the server takes it. The 7 that acts is the last one put on the person's palette. */
export function asked(position) {
  const { variant, players, rule } = position;
  const { scoring, actions } = rulesOf(position);
  const seats = seatsOf(position);
  const phase = actions ? position.phase : "turn";
  const palettes = seats.map((seat) => cardsIn(position, `palette-${seat}`));
  const seen = {
    hand: cardsIn(position, "hand"),
    palettes,
    hand_sizes: seats.map((seat) => handSize(position, seat)),
    canvas: cardsIn(position, "canvas"),
    out: seats.filter((seat) => players > 2 && position.out[seat]),
    rule,
    phase,
    ...(phase === "after seven" && { seven: palettes[0].findLast((card) => card[1] === "7") }),
    ...(scoring && {
      scored: cardsIn(position, "scored"),
      scores: position.scores.slice(0, players).map(Number),
    }),
  };
  return { variant, players, seen };
}
