// The dialog that sets up a game.

import { cardFace } from "./cards.js";
import { byId, el, fill } from "./dom.js";

const FAN = ["V1", "I2", "B3", "G4", "Y5", "O6", "R7"];
const NOTES = {
  random: "very easy",
  greedy: "easy",
  pimc: "search, 2 players, Basic",
  ismcts: "search",
  pretrained: "trained network",
  expert: "network and search",
  nash: "solved, 2 players, small Basic",
};

const form = document.querySelector("#setup form");
const seatPickers = () => [...byId("seats").querySelectorAll("label:not([hidden]) select")];

export function prepareSetup(agents, deal) {
  const picker = (seat) => {
    const options = agents.map((name) => {
      const note = Object.hasOwn(NOTES, name) ? ` (${NOTES[name]})` : "";
      return new Option(seat ? name + note : `Watch ${name}`, name);
    });
    const select = el("select", { id: `seat-${seat}` }, !seat && new Option("You", ""), options);
    return el(
      "label",
      {},
      el("span", { class: "label" }, seat ? `Opponent ${seat}` : "Your seat"),
      select,
    );
  };
  fill(
    byId("fan"),
    FAN.map((card) => cardFace(card)),
  );
  fill(byId("seats"), [0, 1, 2, 3].map(picker));
  form.addEventListener("change", showSeats);
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const [watch, ...opponents] = seatPickers().map((select) => select.value);
    byId("deal").disabled = true;
    const variant = [form.deck.value, form.variant.value].filter(Boolean).join("+");
    await deal({ variant, watch: watch || null, opponents });
    byId("deal").disabled = false;
  });
}

export function showSetup({ variant, watch, opponents }, { error = "", cancellable }) {
  const [, deck = "", switches] = variant.match(/^(tiny|mini|\dx\dx\d)?\+?(.*)$/);
  chooseTile("decks", "deck", deck);
  chooseTile("variants", "variant", switches || "basic");
  form.players.value = opponents.length + 1;
  byId("seat-0").value = watch ?? "";
  for (const seat of [1, 2, 3]) byId(`seat-${seat}`).value = opponents[seat - 1] ?? opponents[0];
  showSeats();
  byId("setup-error").textContent = error;
  byId("cancel-setup").hidden = !cancellable;
  if (!byId("setup").open) byId("setup").showModal();
}

// The command line can ask for sizes, or a mix of switches, that have no tile yet.
function chooseTile(tiles, name, value) {
  if (![...form[name]].some((radio) => radio.value === value)) {
    const radio = el("input", { type: "radio", name, value });
    byId(tiles).append(el("label", {}, radio, el("b", {}, "Custom"), el("small", {}, value)));
  }
  for (const radio of form[name]) radio.checked = radio.value === value;
}

function showSeats() {
  fill(byId("setup-error"));
  [...byId("seats").children].forEach((label, seat) => {
    label.hidden = seat >= Number(form.players.value);
  });
}
