"""The dashboard: `streamlit run app.py`."""

# Worker processes import this file too, and must not draw.
if __name__ == "__main__":
    from clusterviz.ui import shell

    shell.main()
