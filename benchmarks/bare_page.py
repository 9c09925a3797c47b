"""The floor for `benchmarks.browser`: the least that a Streamlit page with a chart can do."""

import streamlit as st

# A radio button, since Streamlit's slider waits before it reports, which would flatter us.
power = st.radio("Power", [1, 2, 3])
st.plotly_chart({"data": [{"type": "scatter", "y": [x**power for x in range(10)]}]})
