"""How a forest or boosting was trained and how it answers, as data."""
