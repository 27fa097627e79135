"""C and ONNX, from a network and an encoding."""
