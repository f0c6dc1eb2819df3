"""The dashboard. No other package draws with Streamlit."""
