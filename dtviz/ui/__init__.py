"""The Streamlit side: what a visitor has open, and the parts that pages are made of."""
