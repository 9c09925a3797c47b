"""The baseline for `benchmarks.browser`: a minimal Streamlit page with a chart."""

import streamlit as st

# This is a radio button, as Streamlit's slider delays its event and would slow the baseline.
power = st.radio("Power", [1, 2, 3])
st.plotly_chart({"data": [{"type": "scatter", "y": [x**power for x in range(10)]}]})
