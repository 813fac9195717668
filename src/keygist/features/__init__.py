"""Documents to arrays, the same way in training and in inference."""
