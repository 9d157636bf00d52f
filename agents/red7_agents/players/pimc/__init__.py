"""Perfect-information Monte Carlo."""
