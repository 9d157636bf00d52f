"""The game in words: a seat's view as a prompt, and moves as people and models write them."""
