"""The least that Streamlit can do for a slider and a curve."""

import numpy as np
import plotly.graph_objects as go
import streamlit as st

alpha = st.slider("alpha", 1, 100, 50, key="alpha")
st.plotly_chart(go.Figure(go.Scatter(y=np.exp(-np.arange(1000) * alpha / 5000), mode="lines")), key="cost")
