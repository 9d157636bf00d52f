// The list of rules and the move log.

import { withChips } from "../cards.js";
import { aria, el } from "../dom.js";
import { glyph } from "../glyphs.js";
import { ruleText } from "../words.js";

export function rulePanel(picture, rules) {
  const inDeck = Object.entries(ruleText).slice(0, rules.colours);
  const rows = inDeck.map(([rule, text]) => {
    const leader = picture.leaders[rule];
    return el(
      "li",
      { class: rule, "aria-current": aria(rule === picture.rule) },
      el("span", { class: "swatch" }, glyph(rule)),
      el("span", { class: "wording" }, el("b", {}, rule), text),
      el(
        "span",
        { class: leader === 0 ? "leader own" : "leader" },
        picture.seats[leader]?.name ?? "–",
      ),
    );
  });
  return el(
    "section",
    { key: "rules", class: "panel" },
    el("h2", {}, "The rules ", el("small", {}, "who would win")),
    el("ol", { id: "rule-list" }, rows),
    el(
      "p",
      { class: "footnote" },
      "Ties go to the highest card: by number, then by colour in this order.",
    ),
  );
}

export function logLine({ seat, text }, picture) {
  return [el("b", {}, picture.seats[seat].name), " ", withChips(text)];
}

/** The latest turn of this round, whole, as one line. */
export function lastTurn(log, picture) {
  const { seat } = log.at(-1) ?? {};
  const isEarlier = (entry) => entry.seat !== seat || entry.round !== picture.round;
  const steps = log.slice(log.findLastIndex(isEarlier) + 1).map((entry) => entry.text);
  const deeds = steps.filter((text, place) => !place || text !== "ended the turn");
  return deeds.length > 0 && logLine({ seat, text: deeds.join(", then ") }, picture);
}

/** `control` goes beside the heading. The styles keep the list scrolled to its end. */
export function logPanel(log, picture, rules, control) {
  const rows = log.map((entry, index) => [
    rules.scoring &&
      entry.round !== log[index - 1]?.round &&
      el("li", { class: "label" }, `Round ${entry.round}`),
    el("li", {}, logLine(entry, picture)),
  ]);
  return el(
    "section",
    { key: "log", id: "log-panel", class: "panel" },
    el("h2", {}, "Moves", control),
    el(
      "div",
      { id: "log", class: "log", tabindex: 0, role: "log", "aria-label": "Moves so far" },
      el("ol", {}, rows.length ? rows : el("li", {}, "No moves yet.")),
    ),
  );
}
