// Draws the page from its state after every change, and starts it.

import { byId, render } from "./dom.js";
import { keepTime } from "./game/live.js";
import { listenToKeys } from "./keys.js";
import { keepPlace, start } from "./navigation.js";
import { page } from "./page.js";
import { guardPresses, noteNewControls } from "./presses.js";
import { onChange, state } from "./state.js";
import { remember } from "./tab.js";
import { withMotion } from "./table/motion.js";

function redraw(focus) {
  const focused = document.activeElement;
  withMotion(() => render(page(), byId("page")));
  // Where a control has been replaced, as Pause by Resume, the focus goes to its successor.
  const successor = !focused.isConnected && byId(focused.id);
  const wanted = focus.map((selector) => document.querySelector(selector)).find(Boolean);
  // Failing that it goes to the cards, and not to the top of the page.
  const home = document.activeElement === document.body && document.querySelector("[data-home]");
  (wanted || successor || home || null)?.focus({ preventScroll: true });
  noteNewControls();
  remember(state);
  keepPlace();
  keepTime();
}

onChange(redraw);
guardPresses();
listenToKeys();
start();
