"""Turns a calculation into an exercise, and marks the answers."""
