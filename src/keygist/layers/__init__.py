"""The parts that the models are built from."""
