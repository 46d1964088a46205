"""Named recipes: how each differs from the defaults in `settings.py`."""

from typing import Any

_CPU: dict[str, Any] = {
    "encoder_layers": 4,
    "decoder_layers": 2,
    "feed_forward": 384,
    "pre_norm": True,
    "dropout": 0.15,
    "epochs": 16,
    "max_updates": 0,
    "patience": 0,
    "update_tokens": 2048,
    "optimiser": "muon",
    "learning_rate": 0.005,
    "schedule": "linear",
    "weight_decay": 0.1,
    "clip_norm": 1.0,
    "average_epochs": 1,
    "copy_share": 0.08,
}

_BEST: dict[str, Any] = _CPU | {
    "fusion": "early",
    "feed_forward": 512,
    "dropout": 0.25,
    "epochs": 40,
    "update_tokens": 4096,
    "average_epochs": 3,
    "source_subword_dropout": 0.05,
    "mask_share": 0.25,
    "gender_share": 0.6,
    "grounding": True,
    "stand_ins": True,
    "picture_noise": 0.5,
    "picture_dropout": 0.6,
    "picture_swap": 0.1,
}

# Laid over any preset when `backbone` is set.
BACKBONE: dict[str, Any] = {
    "fusion": "early",
    "dropout": 0.0,
    "label_smoothing": 0.0,
    "consistency": 0.0,
    "epochs": 1,
    "beta_epochs": 1,
    "update_tokens": 1024,
    "optimiser": "adam",
    "learning_rate": 0.002,
    "schedule": "linear",
    "weight_decay": 0.0,
    "clip_norm": 1.0,
    "average_epochs": 1,
    "mask_share": 0.5,
    "int8_weights": False,
    "workers": 1,  # Each would hold its own copy of the backbone.
}
FULL_FINE_TUNING: dict[str, Any] = BACKBONE | {"learning_rate": 0.0001, "dropout": 0.1}

# Laid over any preset when `start_from` is a general model. Its trainer reads only these.
GENERAL: dict[str, Any] = {
    "epochs": 3,
    "max_updates": 0,
    "update_tokens": 1120,
    "max_tokens": 256,
    "lora_rank": 8,
    "learning_rate": 0.002,
    "warmup_share": 0.05,
    "seed": 1,
    "workers": 0,
    "checkpoint_seconds": 60.0,
}

PRESETS: dict[str, dict[str, Any]] = {"cpu": _CPU, "paper": {}, "best": _BEST}
