"""The panels under the Scores tab."""
