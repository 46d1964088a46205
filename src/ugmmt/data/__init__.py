"""Corpora, and the prepared folders that training reads."""
