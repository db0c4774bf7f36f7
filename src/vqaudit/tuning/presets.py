"""Published experiments, each as a base model and the recipes that were tried on it."""

from typing import Any

from vqaudit.params.base import Precision, Settings
from vqaudit.params.tuning import Recipe


class Preset(Settings):
    """A hub id, the precision and condition of training, and recipes. The first is the default."""

    base: str
    precision: Precision
    condition: str
    variants: dict[str, Recipe]


# arXiv:2507.21165. Its notebooks have no warm-up and never stop early.
_KVASIR: dict[str, Any] = {
    "batch_size": 4,
    "accumulation": 16,
    "weight_decay": 0.07,
    "warmup": 0.0,
    "patience": 5,
    "monitor": "loss",
    "seed": 7,
}
_KVASIR_LORA = _KVASIR | {
    "rate": 9.596e-5,
    "rate_batch": 2,
    "dropout": 0.05478,
    # The paper also names `o_proj`, which matches no layer of Florence-2. `fc2` is in the vision
    # tower too, so these recipes take the plain path.
    "targets": ("q_proj", "k_proj", "v_proj", "lm_head", "fc2"),
}
# The notebooks' own rate, unscaled, which also suits full tuning better than LoRA's would.
_KVASIR_FULL = _KVASIR | {"rate": 9.6e-5, "rate_batch": 64}

PRESETS: dict[str, Preset] = {
    "kvasir-florence": Preset(
        base="florence-community/Florence-2-base-ft",
        precision="float16",
        condition="minimal",
        variants={
            "rank-16": Recipe(rank=16, alpha=32, epochs=5, **_KVASIR_LORA),
            "rank-8": Recipe(rank=8, alpha=16, epochs=3, **_KVASIR_LORA),
            "frozen-vision": Recipe(method="frozen-vision", epochs=3, **_KVASIR_FULL),
            "frozen-encoder": Recipe(method="frozen-encoder", epochs=3, **_KVASIR_FULL),
        },
    )
}
