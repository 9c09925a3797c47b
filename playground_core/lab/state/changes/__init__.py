"""Applies a change of settings, with whatever else must change along with it."""
