"""A function for each kind of event, which returns the next state."""
