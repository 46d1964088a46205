"""Subword vocabularies."""
