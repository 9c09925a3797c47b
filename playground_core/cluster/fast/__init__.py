"""What makes clustering quick. Tests hold each part equal to the plain way."""
