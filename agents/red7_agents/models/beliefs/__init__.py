"""What the rivals' moves say about their hands, and so about their replies."""
