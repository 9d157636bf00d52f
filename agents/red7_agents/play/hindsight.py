"""Where a view stands in its round."""

from red7_env import View


def before_last_move(view: View) -> View:
    return view.rewound(len(view.history) - 1)


def round_is_over(view: View) -> bool:
    return len(view.out) == view.rules.players - 1
