"""What every algorithm gets: workers, ranks, a run folder, resuming and a learning curve."""
