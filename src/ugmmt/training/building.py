"""The untrained model that settings describe."""

from dataclasses import fields
from itertools import compress

from ugmmt.data.prepared import PreparedData
from ugmmt.nn.fusion import GatedFusion
from ugmmt.nn.interface import ModelInfo, TranslationModel
from ugmmt.nn.layers import Architecture
from ugmmt.nn.pretrained.backbone import load_backbone
from ugmmt.nn.pretrained.model import PretrainedModel, Tuning
from ugmmt.nn.transformer import Transformer
from ugmmt.text.subwords.vocabulary import Subwords
from ugmmt.training.augmentation.picture_table import PictureTable
from ugmmt.training.grounding import ground
from ugmmt.training.inheriting import inherit
from ugmmt.training.settings import Settings

_ROWS_FOR_THE_OFFSET = 16


def build_model(data: PreparedData, settings: Settings) -> TranslationModel:
    fused = settings.fusion != "none"
    info = ModelInfo(
        source=data.source,
        target=data.target,
        paper=data.paper,
        encoder=data.encoder if fused else None,
        feature_width=(data.feature_width or 0) * fused,
        length_penalty=settings.length_penalty,
        zeros_for_no_picture=settings.zeros_for_no_picture and fused,
    )
    if settings.backbone:
        return _on_backbone(data, settings, info)
    sizes = {size.name: getattr(settings, size.name) for size in fields(Architecture)}
    return Transformer(info, Architecture(**sizes), Subwords.load(data.folder))


def give_first_weights(
    model: TranslationModel, data: PreparedData, table: PictureTable, settings: Settings
) -> None:
    for module in model.modules():
        if isinstance(module, GatedFusion):
            module.adapt_to(table.photos())
    if settings.start_from:
        inherit(model, settings.start_from)
    if settings.grounding:
        train = data.split("train")
        captions = list(compress(train.texts[data.source], train.picture_rows >= 0))
        ground(model, captions, table.photos())


def _on_backbone(data: PreparedData, settings: Settings, info: ModelInfo) -> PretrainedModel:
    revision = settings.backbone_revision or None
    model = PretrainedModel(
        load_backbone(settings.backbone, revision, info.source, info.target, settings.dropout),
        info,
        Tuning(settings.fusion, settings.lora_rank, settings.full_fine_tuning),
    )
    texts = data.split("train").texts
    model.lift_logits(*(texts[side][:_ROWS_FOR_THE_OFFSET] for side in (info.source, info.target)))
    return model
