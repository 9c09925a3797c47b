"""What all visitors share: one budget of memory, one processor, and the results worth keeping."""
