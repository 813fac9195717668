"""Files to documents and rows, and results back to files."""
