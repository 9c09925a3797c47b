"""The app without Streamlit: catalogue, experiment, state, views, figures and lessons."""
