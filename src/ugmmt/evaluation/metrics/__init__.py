"""Scores of translations and of confidences."""
