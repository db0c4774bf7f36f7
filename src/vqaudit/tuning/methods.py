"""Which weights learn under each method, and how they are saved."""

import os
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import peft
import torch
from safetensors.torch import save_file

from vqaudit.engine.local.adapters import FULL_FILES, LORA_FILES, with_lora
from vqaudit.errors import InputError
from vqaudit.files import write_json
from vqaudit.params.tuning import Recipe
from vqaudit.tuning.learner import Learner


@dataclass(frozen=True)
class Trainable:
    """The weights that learn, by name, and PEFT's wrapper of the network if they are LoRA's."""

    weights: dict[str, torch.nn.Parameter]
    lora: Any = None

    @property
    def count(self) -> int:
        """How many numbers are trained."""
        return sum(weight.numel() for weight in self.weights.values())


def make_trainable(learner: Learner[Any], recipe: Recipe) -> Trainable:
    """Freeze the network but for what a recipe trains, and hold that in float32."""
    network, source = learner.model.network, learner.model.settings.source
    if recipe.method == "frozen-encoder" and not learner.encoder:
        raise InputError(f"{source}: has no text encoder to freeze. Use the method frozen-vision.")
    torch.manual_seed(recipe.seed)
    network.requires_grad_(False)
    lora = None
    if recipe.uses_lora:
        config = peft.LoraConfig(
            r=recipe.rank,
            lora_alpha=recipe.lora_alpha,
            lora_dropout=recipe.dropout,
            target_modules=_targets(learner, recipe),
        )
        lora = with_lora(network, config)
    else:
        frozen = learner.model.vision + (
            learner.encoder if recipe.method == "frozen-encoder" else ()
        )
        for name, weight in network.named_parameters():
            weight.requires_grad_(not name.startswith(frozen))
    weights = {name: w for name, w in network.named_parameters() if w.requires_grad}
    for weight in weights.values():
        weight.data = weight.data.float()
    return Trainable(weights, lora)


def save_adapter(learner: Learner[Any], trainable: Trainable, out: Path) -> Path:
    """Write the trained weights in the precision in which they were used, and return their file."""
    base, settings = learner.model.checkpoint, learner.model.settings
    source = base.source
    if base.is_folder:
        # The system follows a link before it goes up by `..`.
        source = Path(os.path.relpath(Path(source).resolve(), out.resolve())).as_posix()
    config: dict[str, Any] = {"format": 1}
    files, tensors = FULL_FILES, trainable.weights
    if trainable.lora:
        config = trainable.lora.active_peft_config.to_dict() | {"inference_mode": True}
        files = LORA_FILES
        tensors = peft.get_peft_model_state_dict(trainable.lora, save_embedding_layers=False)
    config |= {"base_model_name_or_path": source, "revision": base.revision}
    dtype = getattr(torch, settings.precision)
    partial = out / f"{files[1]}.partial"
    save_file(
        {name: w.detach().to("cpu", dtype).contiguous() for name, w in tensors.items()}, partial
    )
    for name in (*LORA_FILES, *FULL_FILES):
        (out / name).unlink(missing_ok=True)
    write_json(
        out / files[0], {k: sorted(v) if isinstance(v, set) else v for k, v in config.items()}
    )
    # safetensors makes a file that only its owner can read.
    shutil.copymode(out / files[0], partial)
    return partial.replace(out / files[1])


def _targets(learner: Learner[Any], recipe: Recipe) -> list[str]:
    """The full names of the linear layers that get LoRA: by default, the language model's."""
    modules = learner.model.network.named_modules()
    linear = [name for name, module in modules if isinstance(module, torch.nn.Linear)]
    if not recipe.targets:
        return [
            name
            for name in linear
            if not name.startswith(learner.model.vision + learner.model.head)
        ]
    for target in recipe.targets:
        if not any(f".{name}".endswith(f".{target}") for name in linear):
            known = ", ".join(sorted({name.rpartition(".")[2] for name in linear}))
            raise InputError(f"targets: the model has no layer {target}. Choose from {known}.")
    return list(recipe.targets)
