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

export function remember(changes) {
  try {
    sessionStorage.setItem(KEY, JSON.stringify({ ...recall(), ...changes }));
  } catch {
    // See above.
  }
}

/**
 * Whether this tab has the game to itself. A duplicated tab inherits the storage of the original,
 * so each tab holds a lock on its game for as long as it lives.
 */
export function claim(gameId) {
  if (!navigator.locks) return Promise.resolve(true);
  return new Promise((resolve) => {
    const hold = () => new Promise(() => resolve(true));
    const options = { signal: AbortSignal.timeout(PATIENCE_MS) };
    navigator.locks.request(gameId, options, hold).catch((e) => resolve(e.name !== "TimeoutError"));
  });
}
