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
