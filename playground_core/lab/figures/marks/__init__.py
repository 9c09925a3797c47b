"""The marks that an open panel adds to the main plot."""
