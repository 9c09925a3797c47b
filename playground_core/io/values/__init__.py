"""Gives each column a type, and turns its cells into numbers, dates or labels."""
