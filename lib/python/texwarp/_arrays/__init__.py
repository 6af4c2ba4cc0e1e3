"""The arrays of NumPy, CuPy, PyTorch and others: how they are read, made, copied and written."""
