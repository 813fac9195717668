"""From a checkpoint to ONNX graphs, once. Only this part needs PyTorch and transformers."""
