"""The command line: thin shells over jobs and training."""
