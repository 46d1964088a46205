"""torchvision's first ResNet-50 weights, in the ResNet of `transformers`.

`transformers` reads them only through timm, which needs torchvision.
"""

import re
from typing import Any

import torch
from PIL import Image
from safetensors.torch import load_file

from ugmmt.vision.names import PAPERS_ENCODER

REVISION = "78f3ecfdb38e06d9b8397f662e7ab8fee96026fa"
_PARTS = {"conv": "convolution", "bn": "normalization"}


def read_resnet(local_files_only: bool) -> tuple[Any, Any]:
    """Return the picture processor and the model."""
    from huggingface_hub import hf_hub_download
    from transformers import ConvNextImageProcessorPil, ResNetConfig, ResNetModel

    path = hf_hub_download(
        PAPERS_ENCODER, "model.safetensors", revision=REVISION, local_files_only=local_files_only
    )
    model = ResNetModel(ResNetConfig())
    model.load_state_dict({_renamed(n): w for n, w in load_file(path).items() if n[:3] != "fc."})
    # The shorter side to 256, then the middle 224 × 224, as these weights are evaluated.
    processor = ConvNextImageProcessorPil(
        size={"shortest_edge": 224},
        crop_pct=224 / 256,
        resample=Image.Resampling.BILINEAR,
        image_mean=[0.485, 0.456, 0.406],
        image_std=[0.229, 0.224, 0.225],
    )
    return processor, model.to(memory_format=torch.channels_last)


def _renamed(name: str) -> str:
    name = re.sub(r"^(conv|bn)1", lambda m: f"embedder.embedder.{_PARTS[m[1]]}", name)
    name = re.sub(r"^layer(\d)", lambda m: f"encoder.stages.{int(m[1]) - 1}.layers", name)
    name = re.sub(r"(conv|bn)(\d)", lambda m: f"layer.{int(m[2]) - 1}.{_PARTS[m[1]]}", name)
    name = name.replace("downsample.0", "shortcut.convolution")
    return name.replace("downsample.1", "shortcut.normalization")
