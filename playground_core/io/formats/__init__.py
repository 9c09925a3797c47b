"""Turns the bytes of each file format into a grid of text cells."""
