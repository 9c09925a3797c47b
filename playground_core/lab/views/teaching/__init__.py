"""What a lecturer shares: class links, saved experiments and lessons."""
