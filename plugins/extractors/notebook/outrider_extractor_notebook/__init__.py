"""Jupyter notebooks to markdown, with their outputs."""
