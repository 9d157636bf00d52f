// What a game at a real table shows: the table so far, and the cards for what happens next.

import { cardFace, cardRow, chip, withChips } from "../cards.js";
import { aria, button, classes, el, home } from "../dom.js";
import { glyph } from "../glyphs.js";
import { adviceList, doubtList } from "../position/advice.js";
import { deckGrid } from "../position/deck.js";
import { enterAnew } from "../position/screen.js";
import { showDialog, state } from "../state.js";
import { standing } from "../table/centre.js";
import { toast } from "../table/prompt.js";
import { capital, counted, gameName, ruleText, settingOf, whoWins } from "../words.js";
import { enter, nextPlace, pick, redo, refresh, room, undo } from "./entries.js";
import { moveList, reviewButton, toldLine } from "./moves.js";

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
    el("div", { id: "zones" }, doubtList(scene.doubts), table(game), moves(game)),
    el(
      "div",
      { id: "picker", ...home },
      toast() || el("p", { id: "request", "aria-live": "polite" }, request(game)),
      scene.advisable && !game.correcting && advice(game),
      // New cards at each step, so that presses.js tells a double tap from two taps.
      el("div", { key: scene.step, class: "cards" }, cardsToTap(game)),
      el("footer", {}, actions(game)),
    ),
  );
  return { main, setting: settingOf(scene, scene.picture), status: scene.status, step: scene.step };
}

function table(game) {
  const { picture, rules, status } = game.scene;
  const { rule, seats } = picture;
  if (status === "deal" && game.picked.some(Boolean)) return nextDeal(game);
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
  ];
}

const zone = (attributes, name, cards, facts) =>
  el(
    "div",
    attributes,
    el("b", {}, name),
    el("span", { class: "chips" }, cards.filter(Boolean).map(chip)),
    el("span", { class: "facts" }, facts),
  );

function nextDeal(game) {
  const { scene, picked } = game;
  const size = scene.rules.hand_size;
  const next = nextPlace(game);
  const row = (name, cards, current) =>
    zone({ class: "zone followed", "aria-current": aria(current) }, name, cards);
  return [
    row("Hand", picked.slice(0, size), next >= 0 && next < size),
    scene.picture.seats.map(({ name }, seat) =>
      row(name, [picked[size + seat]], next === size + seat),
    ),
  ];
}

/** A small screen has only the last one, which opens the rest. */
function moves(game) {
  const { told, picture } = game.scene;
  const last = told.length > 1 && toldLine(told.at(-1), picture);
  const label = [el("span", {}, last), el("b", {}, "Moves ›")];
  const open = () => showDialog({ kind: "moves" });
  return [
    button("show-moves", label, open, { style: "quiet", disabled: game.correcting }),
    el(
      "section",
      { id: "log-panel", class: "panel" },
      el("h2", {}, "Moves", reviewButton(game, "review-so-far")),
      moveList(game, "entry"),
    ),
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
  return zone(attributes, name, palette, facts.filter(Boolean).join(" · "));
}

const request = (game) => [game.correcting && el("em", {}, "Correcting. "), wanted(game)];

function wanted(game) {
  const { scene, picked } = game;
  const { status, picture, winners, rules } = scene;
  const names = picture.seats.map((seat) => seat.name);
  const strong = (text) => el("b", {}, text);
  if (status === "game over") return strong(whoWins(names, winners, gameName(rules)));
  if (status === "draw") return ["Tap ", strong("the card that you drew")];
  if (status === "deal") {
    const [place, hand] = [nextPlace(game), picked.slice(0, rules.hand_size).filter(Boolean)];
    const palettes = names.map((name, seat) => `${seat ? `${name}'s` : "your"} palette card`);
    const next =
      palettes[place - rules.hand_size] ?? `your hand, ${rules.hand_size - hand.length} to go`;
    return place < 0 ? "Check the deal, and confirm" : ["The next deal: tap ", strong(next)];
  }
  const mover = strong(`${names[picture.to_move]}: `);
  if (picked.length === 2) return [mover, withChips(moveOf(picked))];
  if (picked.length) return [mover, chip(picked[0]), room(scene) > 1 && ", or tap a discard too"];
  if (picture.phase !== "turn") return [mover, REQUESTS[picture.phase]];
  if (!scene.cards.length) return [mover, "no card is left, so press Fold"];
  const advised = scene.advisable && !game.correcting;
  return [mover, advised ? "tap the advice, or the cards that you play" : REQUESTS.turn];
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
  const { status, picture, cards } = scene;
  const face = (card) => {
    const here = picked.includes(card);
    return cardFace(card, { pick: tap, marks: [here && "here"], "aria-pressed": here });
  };
  if (status === "game over" || !cards.length) return null;
  if (status.endsWith("move") && ["after one", "after seven"].includes(picture.phase)) {
    const group = ({ name, palette }) => {
      const offered = palette.filter((card) => cards.includes(card));
      const row = [el("p", { class: "label" }, name), cardRow(offered, face, "few")];
      return offered.length > 0 && el("div", { class: "owned" }, row);
    };
    return el("div", { class: "owners" }, picture.seats.map(group));
  }
  if (status === "your move") return cardRow(cards, face, "few");
  const elsewhere = (card) => !cards.includes(card) && (scene.places[card] ?? "not theirs");
  return deckGrid(scene.rules, { pick: tap, chosen: picked, elsewhere });
}

function actions(game) {
  const { scene, picked, slip, correcting } = game;
  const { status, kinds, step } = scene;
  const action = (name, label, click, style, off, meaning) =>
    button(name, label, click, { style, meaning, disabled: state.busy || off });
  // At the next step it is another button, so a double tap enters nothing for the next player.
  const entry = (name, label, text, style, off) =>
    action(name, label, () => enter(game, text), style, off, step);
  const last = picked.findLast(Boolean);
  const back = [
    correcting && action("cancel", "Cancel", () => refresh(game), "quiet"),
    last && action("take-back", "Take back", () => pick(game, last), "quiet"),
    !(correcting || last) && [
      action("undo", "Undo", () => undo(game), "quiet", !scene.entries.length),
      action("redo", "Redo", () => redo(game), "quiet", !scene.undone.length),
    ],
  ];

  if (status === "game over") {
    const anew = () => enterAnew(scene.variant, scene.rules.players);
    return [back, reviewButton(game, "to-review"), action("anew", "Next game", anew, "primary")];
  }
  if (status === "deal") {
    const short = nextPlace(game) >= 0;
    return [back, entry("confirm", "Confirm", `deal ${picked.join(" ")}`, "primary", short)];
  }
  if (slip && last) return [back, entry("anyway", "Played anyway", `anyway ${slip}`, "danger")];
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
