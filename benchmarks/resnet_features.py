"""Pooled features of torchvision's first ResNet-50 weights, for `ugmmt reproduce --features`.

transformers reads these weights only through timm, which needs torchvision, so they are renamed
for its own ResNet.
"""

import argparse
import re
from pathlib import Path

import numpy as np
import torch
from huggingface_hub import hf_hub_download
from PIL import Image
from safetensors.torch import load_file
from transformers import ResNetConfig, ResNetModel

WEIGHTS = "timm/resnet50.tv_in1k"
REVISION = "78f3ecfdb38e06d9b8397f662e7ab8fee96026fa"
MEAN, SPREAD = torch.tensor([0.485, 0.456, 0.406]), torch.tensor([0.229, 0.224, 0.225])
BATCH = 8


def renamed(name: str) -> str:
    parts = {"conv": "convolution", "bn": "normalization"}
    name = re.sub(r"^(conv|bn)1", lambda m: f"embedder.embedder.{parts[m[1]]}", name)
    name = re.sub(r"^layer(\d)", lambda m: f"encoder.stages.{int(m[1]) - 1}.layers", name)
    name = re.sub(r"(conv|bn)(\d)", lambda m: f"layer.{int(m[2]) - 1}.{parts[m[1]]}", name)
    name = name.replace("downsample.0", "shortcut.convolution")
    return name.replace("downsample.1", "shortcut.normalization")


def load_encoder() -> ResNetModel:
    weights = load_file(hf_hub_download(WEIGHTS, "model.safetensors", revision=REVISION))
    encoder = ResNetModel(ResNetConfig())
    encoder.load_state_dict({renamed(n): w for n, w in weights.items() if not n.startswith("fc.")})
    return encoder.eval()


def pixels(path: Path) -> torch.Tensor:
    """The shorter side to 256, then the middle 224 × 224, as these weights are evaluated."""
    with Image.open(path) as photo:
        size = [round(side * 256 / min(photo.size)) for side in photo.size]
        left, top = ((side - 224) // 2 for side in size)
        resized = photo.convert("RGB").resize((size[0], size[1]), Image.Resampling.BILINEAR)
    middle = torch.from_numpy(np.array(resized.crop((left, top, left + 224, top + 224))))
    return (middle / 255 - MEAN) / SPREAD


@torch.inference_mode()
def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("images", type=Path, help="the folder of photos")
    parser.add_argument("names", type=Path, help="line n names the photo of row n")
    parser.add_argument("out", type=Path, help="the .npy file to write")
    arguments = parser.parse_args()
    encoder = load_encoder()
    paths = [arguments.images / name for name in arguments.names.read_text("utf-8").splitlines()]
    features = np.empty((len(paths), 2048), np.float16)
    for start in range(0, len(paths), BATCH):
        batch = torch.stack([pixels(path) for path in paths[start : start + BATCH]])
        pooled = encoder(batch.permute(0, 3, 1, 2)).pooler_output
        features[start : start + BATCH] = pooled.flatten(1).numpy()
    np.save(arguments.out, features)


if __name__ == "__main__":
    main()
