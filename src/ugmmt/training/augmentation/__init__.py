"""Training-time variants of a row and its picture."""
