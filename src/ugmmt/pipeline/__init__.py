"""The stages that a row passes, each once."""
