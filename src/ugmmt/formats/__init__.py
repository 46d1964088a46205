"""Tables and documents: segments out, translations back in."""
