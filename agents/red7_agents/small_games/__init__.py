"""Small decks as whole trees: equilibria, best responses and exact values."""
