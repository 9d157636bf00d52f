// What the browser remembers: for this tab across a reload, and a position for good.

const TAB = "red7";
const POSITION = "red7-position-1";
const PATIENCE_MS = 1000;

// Storage can be switched off or full. The page then works, but forgets.
function read(storage, key) {
  try {
    return JSON.parse(window[storage].getItem(key));
  } catch {
    return null;
  }
}

function write(storage, key, value) {
  try {
    window[storage].setItem(key, JSON.stringify(value));
  } catch {
    // See above.
  }
}

export const recall = () => read("sessionStorage", TAB);
export const remember = ({ setup, wish, lastGame, pace }) =>
  setup && write("sessionStorage", TAB, { wish, lastGame, pace });

export const recallPosition = () => read("localStorage", POSITION);
export const rememberPosition = (position) => write("localStorage", POSITION, position);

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
