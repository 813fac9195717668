"""One module for each thing that keygist does."""
