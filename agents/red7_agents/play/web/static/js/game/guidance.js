// What the prompt says and offers at each stage of the person's move.

import { chip, withChips } from "../cards.js";
import { aria, button, classes, el } from "../dom.js";
import { glyph } from "../glyphs.js";
import { change } from "../state.js";
import { prospectIcon } from "../table/prompt.js";
import { lastTurn, logLine } from "../table/sidebar.js";
import { cardActions, colourOf, gameName, ruleText, sentence } from "../words.js";
import { adopt, askCoach, play, turnOf, undo } from "./turn.js";

const SECOND_CARD = {
  palette: "Now choose a tagged card for your palette.",
  canvas: "Now choose a tagged card to change the rule.",
};

export function guidance(game) {
  const stage = game.draft.held ? placing : game.draft.choice ? confirming : choosing;
  /** A button that is off while the move is on its way to the server. */
  const action = (id, label, click, more = {}) =>
    button(id, label, click, { ...more, disabled: more.disabled || game.pending });
  return { urgent: true, ...stage(game, action) };
}

const takeBack = (game, action) =>
  action("undo", "Take back", () => undo(game), { shortcut: "Escape" });

function choosing(game, action) {
  const { scene, draft, hint } = game;
  const legal = scene.choices.filter((choice) => choice.legal);
  const forced = legal.length === 1 && draft.allows("fold");
  const fold = { shortcut: "F", style: forced ? "primary" : "quiet" };
  const actions = [
    draft.allows("fold") && action("fold-move", "Fold", () => play(game, "fold"), fold),
    legal.length > 1 &&
      !Array.isArray(hint) &&
      action("hint", "Hint", () => askCoach(game), { shortcut: "H" }),
    draft.allows("end turn") &&
      action("end", "End turn", () => play(game, "end turn"), { shortcut: "E", style: "primary" }),
  ];
  if (hint === "pending") return { title: "The coach is thinking…", actions };
  if (hint) return suggesting(game, action, actions);
  if (forced) {
    const detail = scene.choices.length > 1 && "Try a card to see why.";
    return { title: scene.instruction, detail, prospect: "loses", actions };
  }
  if (draft.phase !== "turn") return { title: scene.instruction, detail: keyTo(draft), actions };
  return { title: [news(scene), "Your turn: choose a card."], detail: keyTo(draft), actions };
}

/** The last turn, and before it any move that took a card of yours since your own. */
function news({ log, picture }) {
  const since = log.slice(log.findLastIndex((entry) => entry.seat === 0) + 1);
  const thefts = since.filter(
    ({ seat, round, text }) =>
      round === picture.round && seat !== log.at(-1).seat && text.includes(" your "),
  );
  const lines = [...thefts.map((entry) => logLine(entry, picture)), lastTurn(log, picture)];
  return lines.filter(Boolean).map((line) => [line, ". "]);
}

/** Explains the marks on the cards that can be chosen now. */
function keyTo(draft) {
  if (["after one", "after seven"].includes(draft.phase)) return "The outlined cards work.";
  const legal = draft.choices.filter((choice) => choice.legal);
  const entry = (style, mark, text) =>
    el("span", { class: "key" }, el("span", { class: `tag ${style}` }, mark), text);
  return [
    legal.some((c) => c.palette) && entry("wins", glyph("palette"), "to your palette"),
    legal.some((c) => c.canvas) && entry("wins", glyph("canvas"), "as the new rule"),
    legal.some((c) => c.palette && c.canvas) && entry("helps", "+", "needs a second card"),
  ];
}

/** The moves join the `others` among the buttons. The reason is that of the one with the focus. */
function suggesting(game, action, others) {
  const suggestion = ({ move, percent }, place) => {
    const label = [
      !place && glyph("crown"),
      el("span", {}, withChips(move)),
      el("b", {}, `${percent}%`),
    ];
    const explain = () => game.suggestion === place || change(game, { suggestion: place });
    return action(`suggestion-${place}`, label, () => adopt(game, move), {
      style: classes("suggestion", !place && "best"),
      "aria-current": aria(place === game.suggestion),
      onFocus: explain,
      onMouseMove: (event) => event.currentTarget.focus({ preventScroll: true }),
    });
  };
  const { percent, why } = game.hint[game.suggestion];
  const chance = `${percent}% to win ${gameName(game.scene.rules)}. `;
  return {
    detail: [el("b", {}, chance), el("span", { id: "reason" }, withChips(why))],
    actions: [game.hint.map(suggestion), others],
  };
}

function placing(game, action) {
  const { draft, scene } = game;
  const card = draft.held;
  const power = scene.rules.actions && cardActions[card[1]];
  const place = (name, label, shortcut) => {
    const prospect = draft.prospect(card, name);
    const put = () => turnOf(game).put(name);
    const style = `place ${prospect}`;
    const disabled = !draft.accepts(card, name);
    return action(`to-${name}`, [prospectIcon(prospect), label], put, {
      shortcut,
      style,
      disabled,
    });
  };
  return {
    title: ["Where does ", chip(card), " go?"],
    detail: [
      `As the rule: ${ruleText[colourOf(card)]}${draft.draws(card) ? ", and you draw a card" : ""}.`,
      power && ` On your palette: ${draft.acts(card) ? power : "it cannot act now"}.`,
    ],
    actions: [
      takeBack(game, action),
      place("palette", "To palette", "P"),
      place("canvas", "Change rule", "C"),
    ],
  };
}

function confirming(game, action) {
  const { choice, missing } = game.draft;
  const outcome = withChips(sentence(choice.outcome));
  const confirm = { style: "primary", disabled: !choice.legal };
  const actions = [
    takeBack(game, action),
    action("confirm", "Confirm", () => play(game, choice.move), confirm),
  ];
  if (choice.legal) {
    const why = Array.isArray(game.hint) && game.hint.find(({ move }) => move === choice.move)?.why;
    const next = missing ? "Confirm, or add a second card." : "Confirm, or take it back.";
    return { title: outcome, detail: withChips(why || next), prospect: "wins", actions };
  }
  if (missing) return { title: SECOND_CARD[missing], detail: outcome, prospect: "helps", actions };
  return { title: "That does not work.", detail: outcome, prospect: "loses", actions };
}
