"""A network as the functions that an engine steps, and the engine that runs them on a GPU."""
