"""The game in a browser. Only this package needs the `web` extra."""
