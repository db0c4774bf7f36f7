"""Choosing the class that runs a checkpoint."""

from transformers import AutoConfig

from vqaudit.engine.local.base import LocalModel
from vqaudit.engine.local.blip import BlipModel
from vqaudit.engine.local.chat import ChatModel
from vqaudit.engine.local.loading import locate
from vqaudit.params import ModelSettings


def open_local(settings: ModelSettings) -> LocalModel:
    """Go by the model type in the checkpoint's configuration."""
    checkpoint = locate(settings)
    config = checkpoint.load(AutoConfig)
    family = BlipModel if config.model_type == "blip" else ChatModel
    return family(settings, checkpoint, config)
