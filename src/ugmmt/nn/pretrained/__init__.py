"""Hugging Face encoder-decoders, behind the interface of every other model."""
