// What this tab remembers across a reload.

const KEY = "red7";
const PATIENCE_MS = 1000;

// Storage can be switched off or full. The game then works, but does not survive a reload.
export function recall() {
  try {
    return JSON.parse(sessionStorage.getItem(KEY)) ?? {};
  } catch {
    return {};
  }
}

export function remember({ screen, wish, lastGame, position, pace }) {
  if (!screen || screen.kind === "failed") return; // the place to return to stays
  const { kind, id, paused, seat, step, review } = screen;
  const place = { kind, id, paused, seat, step, record: review?.record };
  try {
    sessionStorage.setItem(KEY, JSON.stringify({ place, wish, lastGame, position, pace }));
  } catch {
    // See above.
  }
}

let held = null;

/**
 * Whether this tab has the game to itself. A duplicated tab inherits the storage of the original,
 * so each tab holds a lock on its game until it opens another.
 */
export function claim(id) {
  if (!navigator.locks || held?.id === id) return Promise.resolve(true);
  return new Promise((resolve) => {
    const hold = () =>
      new Promise((release) => {
        held?.release();
        held = { id, release };
        resolve(true);
      });
    const options = { signal: AbortSignal.timeout(PATIENCE_MS) };
    navigator.locks
      .request(`game ${id}`, options, hold)
      .catch((error) => resolve(error.name !== "TimeoutError"));
  });
}
