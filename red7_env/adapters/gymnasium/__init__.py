"""One learner against opponents."""
