"""Keeping earlier translations, and what people did to them, with the rows they belong to."""
