"""The app's experiments and plots, from Python. Plotly is imported only when it is needed."""
