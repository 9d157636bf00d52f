"""Playing against agents, in the browser and the terminal."""
