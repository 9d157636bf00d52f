// Describes elements, for Preact to draw. Strings always become text, so no name can be markup.

import { Component, createRef, h as el, render } from "../vendor/preact-11.3.0.mjs";

export { el, render };

export const byId = (id) => document.getElementById(id);

export const classes = (...names) => names.filter(Boolean).join(" ");

/** The value of an ARIA state that is left out when it does not hold. */
export const aria = (holds) => (holds ? "true" : null);

/**
 * A button is the same element for as long as its `id` and `meaning` stay. When `disabled` it keeps
 * the focus, and presses.js holds presses back from it.
 */
export function button(id, label, onClick, { style, shortcut, disabled, meaning, ...more } = {}) {
  const attributes = {
    key: `${id} ${meaning}`,
    id,
    type: "button",
    class: style,
    "aria-disabled": aria(disabled),
    "aria-keyshortcuts": shortcut,
    onClick,
    ...more,
  };
  const keyCap = shortcut?.length === 1 && el("kbd", { "aria-hidden": "true" }, shortcut);
  return el("button", attributes, label, keyCap);
}

/** For a button beside the game: a click on it leaves the focus, and so Enter, with the move. */
export const aside = { onMouseDown: (event) => event.preventDefault() };

/** For the part of a screen that gets the focus when nothing else has it. */
export const home = { "data-home": true, tabindex: -1 };

/** A choice of one among a few. Unlike a menu, it does not keep the game's keys for itself. */
export function segments(id, label, options, chosen, choose) {
  const segment = ([value, text]) =>
    button(`${id}-${value}`, text, () => choose(value), {
      "aria-pressed": value === chosen,
      ...aside,
    });
  return el("div", { class: "segments", role: "group", "aria-label": label }, options.map(segment));
}

/** A labelled menu. `options` are pairs of a value and its text. */
export function menu(id, label, options, chosen, choose) {
  const select = el(
    "select",
    { id, value: chosen, onChange: (event) => choose(event.target.value) },
    options.map(([value, text]) => el("option", { value }, text)),
  );
  return el("label", { key: id, class: "menu" }, el("span", { class: "label" }, label), select);
}

/** A modal dialog that is open for as long as it is drawn. Without `dismiss`, Esc cannot end it. */
export class Dialog extends Component {
  node = createRef();

  componentDidMount() {
    this.node.current.showModal();
  }

  componentWillUnmount() {
    this.gone = true;
    this.node.current?.close(); // this hands the focus back
  }

  closed = () => {
    if (this.gone) return;
    if (this.props.dismiss) this.props.dismiss();
    else this.node.current.showModal();
  };

  render({ id, children }) {
    const attributes = { id, "aria-labelledby": `${id}-title`, onClose: this.closed };
    return el("dialog", { ...attributes, ref: this.node }, children);
  }
}
