"""An experiment's settings, and their forms as a link and as a saved file."""
