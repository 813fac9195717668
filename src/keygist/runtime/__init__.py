"""The model folder, and the engine that steps a saved model."""
