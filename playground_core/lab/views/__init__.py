"""What each region of each page shows, as plain data."""
