// The list of rules and the move log.

import { withChips } from "./cards.js";
import { byId, el, fill } from "./dom.js";
import { glyph } from "./glyphs.js";
import { ruleText } from "./words.js";

export function drawRuleList(picture, rules) {
  const inDeck = Object.entries(ruleText).slice(0, rules.colours);
  const rows = inDeck.map(([rule, text]) => {
    const leader = picture.leaders[rule];
    return el(
      "li",
      { "aria-current": rule === picture.rule && "true" },
      el("span", { class: `swatch ${rule}` }, glyph(rule)),
      el("span", { class: "wording" }, el("b", {}, rule), text),
      el(
        "span",
        { class: leader === 0 ? "leader own" : "leader" },
        picture.seats[leader]?.name ?? "–",
      ),
    );
  });
  fill(byId("rule-list"), rows);
}

export function logLine({ seat, text }, picture) {
  return [el("b", {}, picture.seats[seat].name), " ", withChips(text)];
}

export function drawLog(log, picture, rules) {
  const rows = log.map((entry, index) => [
    rules.scoring &&
      entry.round !== log[index - 1]?.round &&
      el("li", { class: "label" }, `Round ${entry.round}`),
    el("li", {}, logLine(entry, picture)),
  ]);
  const list = fill(byId("log"), rows.length ? rows : el("li", {}, "No moves yet."));
  list.scrollTop = list.scrollHeight;
}
