// What a game at a real table shows: the table so far, and the cards for what happens next.

import { cardFace, cardRow, chip, withChips } from "../cards.js";
import { aria, button, classes, el, home } from "../dom.js";
import { glyph } from "../glyphs.js";
import { goTo } from "../navigation.js";
import { adviceList, doubtList } from "../position/advice.js";
import { newPosition } from "../position/cards.js";
import { deckGrid } from "../position/deck.js";
import { setPosition } from "../position/screen.js";
import { state } from "../state.js";
import { standing } from "../table/centre.js";
import { logLine, logPanel } from "../table/sidebar.js";
import { capital, counted, gameName, ruleText, settingOf, whoWins } from "../words.js";
import { enter, pick, refresh, room, undo } from "./entries.js";

const REQUESTS = {
  turn: "tap the cards played, the palette's first",
  "after one": "the 1 acts. Tap the card that goes on the deck",
  "after three": "the 3 drew. Tap any discard",
  "after five": "the 5 acts. Tap the next card for the palette",
  "after seven": "the 7 acts. Tap the card that goes to the canvas",
  finish: "tap any discard, or end the turn",
};
const PLACES = { palette: "To palette", canvas: "To canvas", take: "To the deck" };

export function followingView(game) {
  const { scene } = game;
  const main = el(
    "main",
    { key: "following", id: "position", class: "following" },
    el("div", { id: "zones" }, doubtList(scene.doubts), table(scene)),
    el(
      "div",
      { id: "picker", ...home },
      el("p", { id: "request", "aria-live": "polite" }, request(game)),
      scene.status === "your move" && advice(game),
      scene.status !== "game over" && cardsToTap(game),
      el("footer", {}, actions(game)),
    ),
  );
  return { main, setting: settingOf(scene, scene.picture), status: scene.status, step: scene.step };
}

function table({ picture, rules, log }) {
  const { rule, seats } = picture;
  const last = log.at(-1);
  return [
    el(
      "div",
      { id: "rule-line", class: rule },
      el("span", { class: "swatch" }, glyph(rule)),
      el(
        "div",
        {},
        el("b", {}, `${capital(rule)}: ${ruleText[rule]}`),
        el("p", { id: "standing" }, standing(picture)),
      ),
    ),
    seats.map((_, seat) => seatRow(picture, rules, seat)),
    last?.round === picture.round && el("p", { id: "last-move" }, logLine(last, picture)),
    logPanel(log, picture, rules),
  ];
}

function seatRow(picture, rules, index) {
  const { name, palette, hand_size, score, out } = picture.seats[index];
  const facts = [out ? "Out" : counted(hand_size, "card"), rules.scoring && `${score} pts`];
  const attributes = {
    class: classes("zone", "followed", out && "out"),
    "data-seat": index,
    "aria-current": aria(picture.to_move === index),
  };
  return el(
    "div",
    attributes,
    el("b", {}, name),
    el("span", { class: "chips" }, palette.map(chip)),
    el("span", { class: "facts" }, facts.filter(Boolean).join(" · ")),
  );
}

function request({ scene, picked }) {
  const { status, picture, winners, rules } = scene;
  const names = picture.seats.map((seat) => seat.name);
  const strong = (text) => el("b", {}, text);
  if (status === "game over") return strong(whoWins(names, winners, gameName(rules)));
  if (status === "draw") return ["Tap ", strong("the card that you drew")];
  if (status === "deal") {
    const left = rules.hand_size - picked.length;
    const palettes = names.map((name, seat) => `${seat ? `${name}'s` : "your"} palette card`);
    const next = left > 0 ? `your hand, ${left} to go` : palettes[-left];
    if (next) return ["The next deal: tap ", strong(next)];
    return withChips(`The palettes are ${picked.slice(rules.hand_size).join(", ")}`);
  }
  const mover = strong(`${names[picture.to_move]}: `);
  if (picked.length === 2) return [mover, withChips(moveOf(picked))];
  if (picked.length) return [mover, chip(picked[0]), room(scene) > 1 && ", or tap a discard too"];
  const advised = status === "your move" && picture.phase === "turn";
  return [mover, advised ? "tap the advice, or the cards that you play" : REQUESTS[picture.phase]];
}

const moveOf = ([palette, canvas]) => `palette ${palette}, canvas ${canvas}`;

function advice(game) {
  const { advice, scene } = game;
  if (advice?.moves) return adviceList(advice, scene.rules, (move) => enter(game, move));
  const words = advice?.failure.message ?? "The coach is thinking…";
  const again = advice && button("retry", "Try again", () => refresh(game));
  return el("div", { class: "advice" }, el("p", { class: "footnote" }, words), again);
}

/** The whole deck where the card may be any unseen one, and else only the few that it may be. */
function cardsToTap(game) {
  const { scene, picked } = game;
  const tap = (card) => pick(game, card);
  const inSight = ["after one", "after seven"].includes(scene.picture.phase);
  if (scene.status === "your move" || (scene.status === "their move" && inSight)) {
    const face = (card) => {
      const here = picked.includes(card);
      return cardFace(card, { pick: tap, marks: [here && "here"], "aria-pressed": here });
    };
    return cardRow(scene.cards, face, "few");
  }
  const elsewhere = (card) => !scene.cards.includes(card) && "in use";
  return deckGrid(scene.rules, { pick: tap, chosen: picked, elsewhere });
}

function actions(game) {
  const { id, scene, picked } = game;
  const { status, kinds } = scene;
  const action = (name, label, click, style, off) =>
    button(name, label, click, { style, disabled: state.busy || off });
  const entry = (name, label, text, ...more) =>
    action(name, label, () => enter(game, text), ...more);
  const back = picked.length
    ? action("take-back", "Take back", () => pick(game, picked.at(-1)), "quiet")
    : action("undo", "Undo", () => undo(game), "quiet", !scene.can_undo);

  if (status === "game over") {
    const review = () => goTo({ path: `review/table/${id}` });
    const anew = () => {
      setPosition(newPosition(scene.variant, scene.rules.players));
      goTo({ path: "position" });
    };
    return [
      back,
      action("to-review", "Review", review),
      action("anew", "Next game", anew, "primary"),
    ];
  }
  if (status === "deal") {
    const short = picked.length < room(scene);
    return [back, entry("confirm", "Confirm", `deal ${picked.join(" ")}`, "primary", short)];
  }
  if (picked.length === 2) return [back, entry("confirm", "Confirm", moveOf(picked), "primary")];
  if (picked.length) {
    const places = Object.keys(PLACES).filter((place) => kinds.includes(place));
    return [back, places.map((p) => entry(`to-${p}`, PLACES[p], `${p} ${picked[0]}`, "primary"))];
  }
  return [
    back,
    kinds.includes("fold") && entry("fold-move", "Fold", "fold"),
    kinds.includes("end") && entry("end", "End turn", "end turn"),
  ];
}
