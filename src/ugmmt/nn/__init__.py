"""The networks, and the paper's equations and loss."""
