"""The `general` model: T5 with our adapter, in int8 in CTranslate2."""
