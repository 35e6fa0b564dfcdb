"""The dashboard: the only part of linreg that imports Streamlit."""
