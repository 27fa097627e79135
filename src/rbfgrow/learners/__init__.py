"""One module an algorithm or close family: arrays in, a network out."""
