"""Figures: values in, plain Plotly dictionaries out. Nothing here knows Streamlit."""
