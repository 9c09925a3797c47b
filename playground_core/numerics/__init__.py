"""Numerical routines that several families of algorithms share."""
