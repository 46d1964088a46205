"""Translators as the pipeline sees them: text in, text and word scores out."""
