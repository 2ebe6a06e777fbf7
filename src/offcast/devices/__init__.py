"""Device files: what the model knows of each GPU."""
