// A position from a real table, as the person has entered it so far. The server judges it.

import { capital, colourOf, ruleText } from "../words.js";

/** What each game on offer has: its colours, numbers and largest hand, and its switches. */
export const VARIANTS = {
  basic: { sizes: [7, 7, 7] },
  advanced: { sizes: [7, 7, 7], scoring: true },
  full: { sizes: [7, 7, 7], scoring: true, actions: true },
  mini: { sizes: [4, 3, 3] },
  tiny: { sizes: [3, 3, 2] },
};

const SEATS = [0, 1, 2, 3];

export function newPosition(opponent, variant = "basic", players = 2) {
  return {
    variant,
    players,
    opponent,
    /** Each placed card with its zone, oldest first: "hand", "canvas", "scored" or "palette-N". */
    placed: [],
    rule: "red",
    phase: "turn",
    /** Null stands for as many cards as the person holds. */
    handSizes: SEATS.map(() => null),
    /** As typed. */
    scores: SEATS.map(() => ""),
    out: SEATS.map(() => false),
  };
}

export const seatsOf = ({ players }) => SEATS.slice(0, players);

export const rulesOf = ({ variant }) => Object.keys(ruleText).slice(0, VARIANTS[variant].sizes[0]);

/** A row for each colour. */
export function deckOf(position) {
  const numbers = Array.from({ length: VARIANTS[position.variant].sizes[1] }, (_, n) => n + 1);
  return rulesOf(position).map((rule) => numbers.map((number) => capital(rule)[0] + number));
}

export function zonesOf(position) {
  const palettes = seatsOf(position).map((seat) => `palette-${seat}`);
  return ["hand", ...palettes, "canvas", ...(VARIANTS[position.variant].scoring ? ["scored"] : [])];
}

/** What was entered for another game or more players is kept, in case they come back. */
export function zoneOf(position, card) {
  const zone = position.placed.find(([placed]) => placed === card)?.[1];
  return zonesOf(position).includes(zone) ? zone : null;
}

export function cardsIn(position, zone) {
  const deck = deckOf(position).flat();
  return position.placed.filter(([card, at]) => at === zone && deck.includes(card)).map(([c]) => c);
}

export function handSize(position, seat) {
  const own = cardsIn(position, "hand").length;
  return seat
    ? Math.min(position.handSizes[seat] ?? own, VARIANTS[position.variant].sizes[2])
    : own;
}

/** The changes for a tap on a card: into the zone, or out again. The last discard sets the rule. */
export function toggled(position, card, zone) {
  const from = zoneOf(position, card);
  const others = position.placed.filter(([placed]) => placed !== card);
  const placed = from === zone ? others : [...others, [card, zone]];
  if (![from, zone].includes("canvas")) return { placed };
  const top = cardsIn({ ...position, placed }, "canvas").at(-1);
  return { placed, rule: top ? colourOf(top) : "red" };
}

/** As the server takes it. The 7 that acts is the last one put on the person's palette. */
export function asked(position) {
  const { variant, players, rule } = position;
  const { scoring, actions } = VARIANTS[variant];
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
