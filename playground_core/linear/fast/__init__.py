"""What makes the linear models quick. Tests hold each part equal to the plain way."""
