"""Classical ML Playground: `streamlit run app.py`."""

from pages.ui.navigation import navigate

navigate().run()
