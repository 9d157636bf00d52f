// The game's wording. The texts of the rules come from the server.

export const ruleText = {};
export const cardActions = {};

export const capital = (text) => text[0].toUpperCase() + text.slice(1);
export const sentence = (text) => `${capital(text)}.`;
export const counted = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;
export const colourOf = (card) => Object.keys(ruleText).find((c) => capital(c)[0] === card[0]);

export const isPerson = (name) => name === "You";
export const nameIs = (name) => `${name} ${isPerson(name) ? "are" : "is"}`;

export function whoWins(names, winners, prize) {
  const [first, ...others] = winners.map((seat) => names[seat]);
  if (others.length) return `${[first, ...others].join(" and ")} share ${prize}`;
  return `${first} ${isPerson(first) ? "win" : "wins"} ${prize}`;
}

export const gameName = (rules) => (rules.scoring ? "the match" : "the game");

export const variantName = (variant) => capital(variant.replaceAll("+", " + "));

/** The setting in words, such as "Full · round 2 · first to 30". */
export function settingOf({ rules, variant, points_to_win }, picture) {
  const name = variant.replace(/^(tiny|mini|\dx\dx\d)\+?/, "") || "basic";
  return [
    variantName(name),
    rules.scoring ? `round ${picture.round}` : counted(rules.players, "player"),
    rules.scoring && (points_to_win ? `first to ${points_to_win}` : "until cards run short"),
    rules.colours * rules.numbers < 49 &&
      `${counted(rules.colours, "colour")}, 1 to ${rules.numbers}`,
  ]
    .filter(Boolean)
    .join(" · ");
}

/** Why a round ended, as a sentence. */
export const whyItEnded = (names, { last_out, why_out }) => `${names[last_out]} ${why_out}.`;
