// Dragging a card, by mouse or by finger. The browser's own dragging takes only the mouse.

const SLACK_PX = 10;

/** For `pointerdown` on a card. `drop` gets the `data-place` under the pointer, if there is one. */
export function dragCard(down, lift, drop) {
  if (down.button || !down.isPrimary) return;
  const card = down.currentTarget;
  const listening = new AbortController();
  const on = (type, listener) => addEventListener(type, listener, { signal: listening.signal });
  let copy = null;

  on("pointermove", ({ clientX: x, clientY: y }) => {
    if (!copy) {
      if (Math.hypot(x - down.clientX, y - down.clientY) < SLACK_PX) return;
      copy = Object.assign(card.cloneNode(true), { id: "dragged", inert: true });
      copy.style.setProperty("--card", `${card.offsetWidth}px`);
      document.body.append(copy);
      lift();
    }
    copy.style.inset = `${y}px auto auto ${x}px`;
  });
  const end = ({ type, clientX: x, clientY: y }) => {
    listening.abort();
    if (!copy) return;
    copy.remove();
    const under = type === "pointerup" ? document.elementFromPoint(x, y) : null;
    drop(under?.closest("[data-place]")?.dataset.place);
  };
  on("pointerup", end);
  on("pointercancel", end);
}
