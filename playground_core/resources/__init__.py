"""What all visitors share: one budget of memory, one processor, and a cache of results."""
