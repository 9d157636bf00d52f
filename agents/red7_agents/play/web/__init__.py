"""The game in a browser. Only this package needs the `web` extra.

The server has no accounts, and its routes are private to the page.

- It refuses any Host or Origin but its own, and with `--host` any request without the key (403).
  On loopback only the list of games needs the key. A request is at most 1 MB (413).
- A live game is sent as one seat's view. The record waits for the game's end, and the seed is never
  sent. Only once a round is over does it tell whether the last fold was forced.
- It judges every move (422). A request names the step that it is for, so a stale or doubled one
  changes nothing (409). Each game has its own lock, so a slow agent holds up no other.
- The page can choose only the ladder, the built-in agents and those given with `--opponent`.
- Every step is written to a file, and each request reads that again, so servers can share a folder.
  A game that cannot be written stays in memory, the page says so, and each request tries again.

The page loads nothing from elsewhere, and has no build step. It ships Preact (MIT), unchanged, in
`static/vendor/`. In `static/js/`:

- `state.js`, `main.js`, `page.js`: the one state, and drawing all of the page after each change.
- `navigation.js`, `tab.js`: the screens' addresses, and what the browser remembers.
- `presses.js`: the one guard against a press that was aimed at another control.
- `game/`, `review/`, `position/`, `following/`: the screens. `table/` is what the first two share,
  and `dialogs/` has the dialogs that belong to none.

`make test-slow ARGS=tests/play` plays whole games in Chromium and in Firefox. If they are not on
PATH those tests are skipped, or fail if the variable CI is set.
"""
