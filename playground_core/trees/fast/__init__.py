"""The tree engine and its accelerators, held equal to `recursive` by property tests."""
