"""Normalisation, segmentation, truecasing, placeholders and subwords."""
