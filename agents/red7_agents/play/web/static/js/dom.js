// Builds elements. Strings always become text nodes, so no name can turn into markup.

export const byId = (id) => document.getElementById(id);

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

function furnish(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (value || value === 0) node.setAttribute(name, value === true ? "" : value);
  }
  return fill(node, children);
}

export const classes = (...names) => names.filter(Boolean).join(" ");

export function fill(node, ...children) {
  node.replaceChildren(...present(children));
  return node;
}

export function el(tag, attributes = {}, ...children) {
  return furnish(document.createElement(tag), attributes, children);
}

export function svg(tag, attributes = {}, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  return furnish(node, attributes, children);
}

/** `key` is the button's shortcut. `id` lets it keep the focus when it is drawn again. */
export function button(label, click, { style, key, id, disabled } = {}) {
  const attributes = {
    type: "button",
    class: style,
    id,
    disabled,
    "aria-keyshortcuts": key,
    click,
  };
  const keyCap = key?.length === 1 && el("kbd", { "aria-hidden": "true" }, key);
  return el("button", attributes, label, keyCap);
}

export function focusFirst(...selectors) {
  const found = selectors.map((selector) => document.querySelector(selector)).find(Boolean);
  found?.focus({ preventScroll: true });
}

export function keepingFocus(redraw) {
  const focused = document.activeElement?.id;
  redraw();
  if (focused) byId(focused)?.focus({ preventScroll: true });
}

let toastTimer;

export function toast(text) {
  clearTimeout(toastTimer);
  byId("toast").textContent = text;
  toastTimer = setTimeout(() => fill(byId("toast")), 6000);
}
