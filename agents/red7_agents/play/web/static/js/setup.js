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
    await deal({ variant: form.variant.value, watch: watch || null, opponents });
    byId("deal").disabled = false;
  });
}

export function showSetup({ variant, watch, opponents }, { error = "", cancellable }) {
  // The command line can ask for a mix of switches that has no tile yet.
  if (![...form.variant].some((radio) => radio.value === variant)) {
    const radio = el("input", { type: "radio", name: "variant", value: variant });
    byId("variants").append(
      el("label", {}, radio, el("b", {}, "Custom"), el("small", {}, variant)),
    );
  }
  form.variant.value = variant;
  form.players.value = opponents.length + 1;
  byId("seat-0").value = watch ?? "";
  for (const seat of [1, 2, 3]) byId(`seat-${seat}`).value = opponents[seat - 1] ?? opponents[0];
  showSeats();
  byId("setup-error").textContent = error;
  byId("cancel-setup").hidden = !cancellable;
  if (!byId("setup").open) byId("setup").showModal();
}

function showSeats() {
  fill(byId("setup-error"));
  [...byId("seats").children].forEach((label, seat) => {
    label.hidden = seat >= Number(form.players.value);
  });
}
