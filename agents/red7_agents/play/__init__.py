"""Games with people, in a terminal (`terminal/`) or a browser (`web/`).

- `table`, `host`: the flow of a game, and setting one up. Both front ends draw a table's `Scene`.
- `ladder`: the opponents from easy to hardest.
- `followed`, `deduction`, `slips`: a game at a real table, of which only one seat's view is known.
- `picture`, `choices`, `narration`, `results`: a view as a table, as moves to try and as a log; how
  a round ended.
- `positions`, `saved`: starting from a real table, a moment of a record, or a file.
- `coach`, `reasons`, `review`: hints, their reasons, and reviews.
"""
