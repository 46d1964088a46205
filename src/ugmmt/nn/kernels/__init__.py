"""C kernels for the CPU, built on installing where there is a compiler. Each has a PyTorch twin."""
