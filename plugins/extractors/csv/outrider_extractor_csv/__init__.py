"""CSV and TSV as a markdown table."""
