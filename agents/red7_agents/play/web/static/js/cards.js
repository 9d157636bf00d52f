// Cards, at full size and as chips within a sentence.

import { aria, classes, el } from "./dom.js";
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

/**
 * With `pick`, the card is a button, which may be `disabled`. `acts` says that an odd card would
 * act if it were played.
 */
export function cardFace(card, { marks = [], pick, disabled, acts, note, ...more } = {}) {
  const colour = colourOf(card);
  const action = acts && cardActions[card[1]];
  const attributes = {
    key: card,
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
  const control = {
    id: `card-${card}`,
    "aria-disabled": aria(disabled),
    onClick: (event) => pick(card, event),
  };
  return el("button", { ...attributes, ...control, ...more }, art);
}

/** Stands for a rule that no known card has set, such as the red that a round starts with. */
export function ruleCard(rule) {
  const attributes = { class: `card ${rule} starting`, role: "img", "aria-label": `${rule} rule` };
  return el("span", attributes, artwork(rule, ""));
}

export const cardBack = () => el("span", { class: "card back" }, el("span", { class: "art" }));

/** The cards shrink to fit, and then wrap, so that none hides another. */
export function cardRow(cards, draw, style) {
  const slots = cards.map((card) => el("span", { key: card, class: "slot" }, draw(card)));
  const attributes = { class: classes("row", style), style: { "--count": String(cards.length) } };
  return el("div", attributes, slots);
}

export function chip(card) {
  const attributes = { class: `chip ${colourOf(card)}`, title: spoken(card) };
  return el("span", attributes, card);
}

export function withChips(text) {
  return text.split(/\b([ROYGBIV][1-7])\b/).map((part, index) => (index % 2 ? chip(part) : part));
}
