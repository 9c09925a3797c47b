"""The charts and diagrams inside the panels."""
