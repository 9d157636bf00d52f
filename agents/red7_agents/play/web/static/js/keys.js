// The keyboard. A shortcut presses the button that declares it, so keys and clicks never differ.

import { turnKey } from "./game/turn.js";
import { reviewKey } from "./review/screen.js";
import { state } from "./state.js";

const SCREEN_KEYS = { game: turnKey, review: reviewKey };

export function listenToKeys() {
  document.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const key = event.key.toLowerCase();
    // A key that is held down must not confirm one step after another.
    if (event.repeat && ["enter", "p", "c", "e", "f"].includes(key)) event.preventDefault();
    else if (handled(key, event.target)) event.preventDefault();
  });
}

function handled(key, focused) {
  const ownKeys = !state.dialog && SCREEN_KEYS[state.screen?.kind];
  return ownKeys && (ownKeys(state.screen, key) || press(key, focused));
}

function press(key, focused) {
  const buttons = [...document.querySelectorAll("#actions button")];
  const button =
    key === "enter" && !focused.matches("button:not([aria-disabled])")
      ? buttons.find((b) => b.matches(".primary"))
      : buttons.find((b) => b.getAttribute("aria-keyshortcuts")?.toLowerCase() === key);
  button?.click();
  return Boolean(button);
}
