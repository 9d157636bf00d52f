// Each colour has a shape that hints at its rule, so that colour is never the only cue.

import { el } from "./dom.js";

const dot = (x, y, r) => `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0z`;

const PATHS = {
  red: "M12 2 23 21H1z",
  orange: "M2 5h20v5.5H2zM2 13.5h20V19H2z",
  yellow: dot(12, 6.5, 5) + dot(5.8, 17, 5) + dot(18.2, 17, 5),
  green: "M10.7 1.5a10.5 10.5 0 0 0 0 21zM13.3 1.5a10.5 10.5 0 0 1 0 21z",
  blue: `${dot(6, 6, 5)}M13.5 1.5h9v9h-9zM6 13l5.5 9.5H.5zM18 12.5l5.5 5.5L18 23.5 12.5 18z`,
  indigo: "M1.5 22v-7h7V8.5h7V2h7v20z",
  violet: "M2 1.5l10 6 10-6v6l-10 6-10-6zM2 11l10 6 10-6v6l-10 6-10-6z",
  palette: "M1 6h6.2v13H1zM8.9 6h6.2v13H8.9zM16.8 6H23v13h-6.2z",
  canvas: "M2 5.5h13V1l8 6.5-8 6.5V9.5H2zM22 14.5h-13V10l-8 6.5L9 23v-4.5h13z",
  crown: "M1.5 6l5.5 5 5-8 5 8 5.5-5-2.3 14.5H3.8z",
  tick: "M1.5 13.5l3-3 4.7 4.7L19.5 4l3 3L9.2 21z",
  cross: "M3 6l3-3 6 6 6-6 3 3-6 6 6 6-3 3-6-6-6 6-3-3 6-6z",
  plus: "M10 2h4v8h8v4h-8v8h-4v-8H2v-4h8z",
};

export function glyph(name) {
  const attributes = { class: "glyph", viewBox: "0 0 24 24", "aria-hidden": "true" };
  return el("svg", attributes, el("path", { d: PATHS[name] }));
}
