"""The backend of a PyTorch model: beam search and forced decoding."""
