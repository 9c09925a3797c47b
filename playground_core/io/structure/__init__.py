"""Finds the table in a grid of cells: its header, its rows and its columns."""
