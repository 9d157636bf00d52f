"""What a network is given, how it is run, and how it is stored."""
