// What the prompt says and offers at each stage of the person's move.

import { chip, withChips } from "./cards.js";
import { button, el } from "./dom.js";
import { glyph } from "./glyphs.js";
import { prospectIcon } from "./prompt.js";
import { logLine } from "./sidebar.js";
import { cardActions, colourOf, gameName, ruleText, sentence } from "./words.js";

const SECOND_CARD = {
  palette: "Now choose a tagged card for your palette.",
  canvas: "Now choose a tagged card to change the rule.",
};

/** `turn` has the scene, the draft, any hint, and what the buttons do. */
export function guidance(turn) {
  const stage = turn.draft.held ? placing : turn.draft.choice ? confirming : choosing;
  return { urgent: true, ...stage(turn) };
}

// The second half of a double click lands on the next step's button, so it must not count.
const playing = (turn, move) => (event) => event.detail > 1 || turn.play(move);

const takeBack = (turn) => button("Take back", turn.undo, { id: "undo", key: "Escape" });

function choosing(turn) {
  const { scene, draft, hint } = turn;
  const legal = scene.choices.filter((choice) => choice.legal);
  const forced = legal.length === 1 && draft.allows("fold");
  const fold = { id: "fold-move", key: "F", style: forced ? "primary" : "quiet" };
  const actions = [
    draft.allows("fold") && button("Fold", playing(turn, "fold"), fold),
    legal.length > 1 && button("Hint", turn.askCoach, { id: "hint", key: "H" }),
    draft.allows("end turn") &&
      button("End turn", playing(turn, "end turn"), { id: "end", key: "E", style: "primary" }),
  ];
  if (hint === "pending") return { title: "The coach is thinking…", actions };
  if (hint) {
    const title = `The coach's best moves, with your chance to win ${gameName(scene.rules)}`;
    return { title, detail: hint.map((rated, place) => suggestion(turn, rated, place)), actions };
  }
  if (forced) {
    const detail = scene.choices.length > 1 && "Try a card to see why.";
    return { title: scene.instruction, detail, prospect: "loses", actions };
  }
  if (draft.phase !== "turn") return { title: scene.instruction, detail: keyTo(draft), actions };
  const last = scene.log.at(-1);
  const news = last?.round === scene.picture.round && [logLine(last, scene.picture), ". "];
  return { title: [news, "Your turn: choose a card."], detail: keyTo(draft), actions };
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

function suggestion(turn, { move, percent }, place) {
  const label = [
    !place && glyph("crown"),
    el("span", {}, withChips(move)),
    el("b", {}, `${percent}%`),
  ];
  const style = place ? "suggestion" : "suggestion best";
  return button(label, () => turn.adopt(move), { id: `suggestion-${place}`, style });
}

function placing(turn) {
  const { draft, scene } = turn;
  const colour = colourOf(draft.held);
  const action = scene.rules.actions && cardActions[draft.held[1]];
  const place = (name, label, key) => {
    const prospect = draft.prospect(draft.held, name);
    const style = `place ${prospect}`;
    return button([prospectIcon(prospect), label], () => turn.put(name), {
      id: `to-${name}`,
      key,
      style,
    });
  };
  return {
    title: ["Where does ", chip(draft.held), " go?"],
    detail: [`As the rule: ${ruleText[colour]}.`, action && ` On your palette: ${action}.`],
    actions: [
      takeBack(turn),
      place("palette", "To palette", "P"),
      place("canvas", "Change rule", "C"),
    ],
  };
}

function confirming(turn) {
  const { draft } = turn;
  const { choice, missing } = draft;
  const outcome = withChips(sentence(choice.outcome));
  const confirm = { id: "confirm", style: "primary", disabled: !choice.legal };
  const actions = [takeBack(turn), button("Confirm", playing(turn, choice.move), confirm)];
  if (choice.legal) {
    const detail = missing ? "Confirm, or add a second card." : "Confirm, or take it back.";
    return { title: outcome, detail, prospect: "wins", actions };
  }
  if (missing) return { title: SECOND_CARD[missing], detail: outcome, prospect: "helps", actions };
  return { title: "That does not work.", detail: outcome, prospect: "loses", actions };
}
