"""One translation of one sentence, token by token."""

from dataclasses import dataclass

import numpy as np


@dataclass
class Decoded:
    """Every array has one value for each of `tokens`."""

    tokens: list[int]
    """With the end mark, without start and forced tokens."""
    log_probability: np.ndarray
    uncertainty: np.ndarray
    entropy: np.ndarray
    top_log_probability: np.ndarray
    """Of the likeliest token there. It equals `log_probability` where that token was chosen."""
    text_only_log_probability: np.ndarray | None = None
    """None if no picture was used; so is `text_only_uncertainty`."""
    text_only_uncertainty: np.ndarray | None = None
    cut_off: bool = False
    """Whether the length limit forced the end mark."""
