// The wait for a review. Every way into one comes through here.

import { api } from "../api.js";
import { button, el } from "../dom.js";
import { change, state } from "../state.js";

const POLL_MS = 300;

let underWay = null;

export const cancelReview = () => underWay?.abort();

/** `request` takes a name for the review, and the signal that cancels it. */
export async function withProgress(request) {
  cancelReview();
  const own = (underWay = new AbortController());
  const name = Math.random().toString(36).slice(2);
  const show = (progress) => underWay === own && change(state, { progress });
  const timer = setInterval(() => {
    show(state.progress ?? {});
    api.progress(name).then(show, () => {}); // the review's own request tells of a failure
  }, POLL_MS);
  try {
    return await request(name, own.signal);
  } finally {
    clearInterval(timer);
    show(null);
    if (underWay === own) underWay = null;
  }
}

export function progressDialog() {
  const { done, total } = state.progress;
  return {
    content: [
      el("h2", { id: "progress-title" }, "The coach is reviewing"),
      el("progress", { value: done ?? 0, max: total ?? 1, "aria-label": "moves rated" }),
      el("p", { class: "footnote" }, total ? `${done} of ${total} moves` : "Reading the game…"),
    ],
    actions: button("cancel-review", "Cancel", cancelReview),
  };
}
