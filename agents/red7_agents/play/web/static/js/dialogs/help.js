// The dialogs that only speak: how to play, and the question before a needless fold.

import { button, el } from "../dom.js";
import { send } from "../game/live.js";
import { closeDialog, state } from "../state.js";
import { tag } from "../table/hand.js";
import { capital, cardActions, ruleText, sentence } from "../words.js";

const KEYS = [
  ["← →", "Move among the cards."],
  ["Space", "Choose the card."],
  ["P, C", "Put the chosen card on your palette, or on the canvas."],
  ["Enter, Esc", "Confirm, or take back."],
  ["H, E, F", "Hint, end the turn, or fold."],
  ["← →, Home, End", "Step through a review."],
];

const paragraph = (...text) => el("p", {}, text);
const term = (word) => el("b", {}, word);
const glossary = (entries) =>
  el(
    "dl",
    {},
    entries.map(([name, meaning]) => [el("dt", {}, name), el("dd", {}, meaning)]),
  );

export function helpDialog() {
  const content = [
    el("h2", { id: "help-title", tabindex: -1, autofocus: true }, "How to play"),
    paragraph(
      ["The cards in front of you are your ", term("palette"), ". "],
      ["The colour on top of the ", term("canvas"), " is the rule that says whose is winning. "],
      "You must be winning at the end of your turn, or you are out. The last player in wins.",
    ),
    paragraph(
      "On your turn, play a card to your palette, discard one to the canvas, or do both. ",
      "Your hand runs down, so spend as few cards as you can.",
    ),
    glossary([
      [tag("palette", "wins"), "This card can go to your palette."],
      [tag("canvas", "wins"), "This card can go to the canvas, as the new rule."],
      [tag("palette", "helps"), "It can go there only together with a second card."],
    ]),
    paragraph(
      "A raised palette card counts under the rule, and the winning ones have a gold edge. ",
      "A green outline marks a card that your 1 or 7 can choose.",
    ),
    el("h3", {}, "The rules"),
    glossary(Object.entries(ruleText).map(([rule, text]) => [capital(rule), sentence(text)])),
    el("h3", {}, "Ties"),
    paragraph(
      "If two palettes have equally many cards that meet the rule, the highest of those cards ",
      "wins: first by number, and then by colour, in the order ",
      `${Object.keys(ruleText).join(", ")}.`,
    ),
    el("h3", {}, "Advanced"),
    paragraph(
      "Discard a number higher than the size of your palette, and you draw a card. A round's ",
      "winner scores the cards that meet the rule, and the first to reach the target wins the match.",
    ),
    el("h3", {}, "Full"),
    paragraph(
      "As Advanced, and an odd card must act, if it can, when you play it to your palette:",
    ),
    glossary(Object.entries(cardActions).map(([number, action]) => [number, sentence(action)])),
    el("h3", {}, "At a real table"),
    paragraph(
      "Choose New game, At a real table, and tap the deal and then each move: the coach advises ",
      "you on your turn. If a card loses, enter it and press Played anyway. Fold works at any ",
      "step of a turn. Under Moves you can correct any earlier step, or review the game so far.",
    ),
    el("h3", {}, "Keyboard"),
    glossary(KEYS),
  ];
  return { content, actions: button("close-help", "Got it", closeDialog, { style: "primary" }) };
}

export function foldDialog() {
  const fold = () => {
    send(state.screen, "fold");
    closeDialog();
  };
  return {
    content: [
      el("h2", { id: "fold-title" }, "Fold anyway?"),
      paragraph("You have a move that keeps you in. If you fold, you are out of this round."),
    ],
    actions: [
      button("confirm-fold", "Fold", fold, { style: "danger" }),
      button("keep-playing", "Keep playing", closeDialog, { style: "primary", autofocus: true }),
    ],
  };
}
