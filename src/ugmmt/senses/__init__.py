"""Choosing a word's meaning and its term: by glossary, by picture, or by text."""
