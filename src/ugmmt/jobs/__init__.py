"""Translating or scoring a whole file: a row out for each row in."""
