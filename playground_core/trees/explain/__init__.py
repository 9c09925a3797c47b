"""How a fitted tree was made and how it answers, as data."""
