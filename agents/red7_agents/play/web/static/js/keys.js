// The keyboard. A shortcut presses the button that declares it, so keys and clicks never differ.

export function listenToKeys(currentScreen) {
  document.addEventListener("keydown", (event) => {
    const busy = document.querySelector("dialog[open]") || event.target.matches("input, select");
    if (busy || event.ctrlKey || event.metaKey || event.altKey) return;
    const key = event.key.toLowerCase();
    // A key that is held down must not confirm one step after another.
    const heldDown = event.repeat && key === "enter";
    if (
      heldDown ||
      currentScreen()?.onKey(key) ||
      moveAmongCards(key) ||
      press(key, event.target)
    ) {
      event.preventDefault();
    }
  });
}

function moveAmongCards(key) {
  const direction = { arrowleft: -1, arrowright: 1 }[key];
  const cards = [...document.querySelectorAll("#table button.card")];
  if (!direction || !cards.length) return false;
  const at = cards.indexOf(document.activeElement);
  const next =
    at < 0 ? cards.at(direction > 0 ? 0 : -1) : cards.at((at + direction) % cards.length);
  next.focus();
  return true;
}

function press(key, focused) {
  const buttons = [...document.querySelectorAll("#actions button")];
  const button =
    key === "enter" && !focused.matches("button")
      ? buttons.find((b) => b.matches(".primary"))
      : buttons.find((b) => b.getAttribute("aria-keyshortcuts")?.toLowerCase() === key);
  button?.click();
  return Boolean(button);
}
