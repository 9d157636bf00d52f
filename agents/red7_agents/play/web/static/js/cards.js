// Cards, at full size and as chips within a sentence.

import { classes, el } from "./dom.js";
import { glyph } from "./glyphs.js";
import { cardActions, colourOf, ruleText } from "./words.js";

const POWERS = { 1: "take", 3: "draw", 5: "again", 7: "move" };

const spoken = (card) => `${colourOf(card)} ${card[1]}`;

function artwork(colour, number, power) {
  return el(
    "span",
    { class: "art", "aria-hidden": "true" },
    el("span", { class: "number" }, number),
    el("span", { class: "letter" }, colour[0]),
    power && el("span", { class: "power" }, power),
    glyph(colour),
    el("span", { class: "caption" }, el("b", {}, colour), el("span", {}, ruleText[colour])),
  );
}

/** With `pick`, the card is a button. `acts` says that an odd card would act if it were played. */
export function cardFace(card, { marks = [], pick, acts, note } = {}) {
  const colour = colourOf(card);
  const action = acts && cardActions[card[1]];
  const attributes = {
    class: classes("card", colour, ...marks),
    "data-card": card,
    "aria-label": [spoken(card), note].filter(Boolean).join(", "),
    title: classes(
      `${spoken(card)}: ${ruleText[colour]}.`,
      action && `On your palette: ${action}.`,
    ),
  };
  const art = artwork(colour, card[1], acts && POWERS[card[1]]);
  if (!pick) return el("span", { ...attributes, role: "img" }, art);
  return el("button", { ...attributes, id: `card-${card}`, click: () => pick(card) }, art);
}

/** Stands for the red rule that a round starts with. */
export function startingCard() {
  const attributes = { class: "card red starting", role: "img", "aria-label": "starting rule" };
  return el("span", attributes, artwork("red", ""));
}

export const cardBack = () => el("span", { class: "card back" }, el("span", { class: "art" }));

/** Slots shrink, so that a long row overlaps instead of wrapping. */
export function cardRow(cards, attributes = {}) {
  const slots = cards.map((card) => el("span", { class: "slot" }, card));
  return el("div", { ...attributes, class: classes("row", attributes.class) }, slots);
}

export function chip(card) {
  const attributes = { class: `chip ${colourOf(card)}`, title: spoken(card) };
  return el("span", attributes, card);
}

export function withChips(text) {
  return text.split(/\b([ROYGBIV][1-7])\b/).map((part, index) => (index % 2 ? chip(part) : part));
}
