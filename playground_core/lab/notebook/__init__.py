"""The app from Python. Only what needs no drawing is loaded with the package."""
