// The one guard against a press that was aimed at another control than the one that it hits.

// A second press comes within this time, and nobody aims at something new within it.
const MOMENT_MS = 350;
const SAME_SPOT_PX = 24;
const CONTROLS = "button, input, [data-target]";

let key = null; // the last one that went down
let previous = null; // the last press that was let through
let answering = false; // whether the page is being drawn in answer to a press
const seen = new WeakSet();
const arrivedUnbidden = new WeakMap();

/** Call after each redraw. A card is left out: it lies in view before it can be pressed. */
export function noteNewControls() {
  for (const control of document.querySelectorAll("button:not(.card)")) {
    if (!seen.has(control) && !answering) arrivedUnbidden.set(control, performance.now());
    seen.add(control);
  }
}

/** Whether this control may take the press: the click, or without one the last key. */
export function admits(control, click) {
  const pointer = click?.detail > 0 && { x: click.clientX, y: click.clientY };
  const press = { control, time: performance.now(), ...(pointer || { key }) };
  const arrived = arrivedUnbidden.get(control) ?? -Infinity;
  const unseen =
    press.time - arrived < MOMENT_MS || (click?.detail > 1 && arrived >= previous?.time);
  if (unseen || repeatsElsewhere(press) || control?.matches("[aria-disabled]")) return false;
  previous = press;
  return true;
}

function repeatsElsewhere({ control, time, key, x, y }) {
  if (!previous || control === previous.control || time - previous.time >= MOMENT_MS) return false;
  return key ? key === previous.key : Math.hypot(x - previous.x, y - previous.y) < SAME_SPOT_PX;
}

export function guardPresses() {
  const before = (type, listener) => addEventListener(type, listener, { capture: true });
  for (const type of ["click", "keydown"]) {
    before(type, () => (answering = true));
    addEventListener(type, () => (answering = false));
  }
  before("keydown", (event) => (key = event.key));
  before("click", (event) => {
    const control = event.target.closest(CONTROLS);
    if (!control || control.hidden || admits(control, event)) return;
    event.preventDefault();
    event.stopPropagation();
    answering = false;
  });
}
