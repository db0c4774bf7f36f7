"""bfloat16 on a processor without it, where PyTorch's emulation is three times as slow as float32.

Both sum exact products in float32 and round once, so only the order of the sums differs.
"""

import platform

import torch

# With fewer rows, converting the weights costs more than it saves.
LEAST_ROWS = 48
# So many weights are converted at a time, which keeps the copy in the processor's cache.
WEIGHTS_A_BLOCK = 2**21


class WideLinear(torch.nn.Linear):
    """A layer that stores 16 bits and multiplies in 32."""

    def forward(self, input: torch.Tensor) -> torch.Tensor:
        """As `torch.nn.Linear`."""
        rows = input.reshape(-1, self.in_features)
        if len(rows) < LEAST_ROWS or not torch.is_inference_mode_enabled():
            return super().forward(input)
        wide, step = rows.float(), max(1, WEIGHTS_A_BLOCK // self.in_features)
        output = rows.new_empty(len(rows), self.out_features)
        for start in range(0, self.out_features, step):
            block = slice(start, start + step)
            bias = None if self.bias is None else self.bias[block].float()
            output[:, block] = torch.nn.functional.linear(wide, self.weight[block].float(), bias)
        return output.view(*input.shape[:-1], -1)


def lacks_bfloat16() -> bool:
    """Whether this is an x86 processor that must emulate it."""
    x86 = platform.machine().lower() in ("x86_64", "amd64")
    return x86 and not torch.cpu._is_avx512_bf16_supported()


def widen(network: torch.nn.Module) -> None:
    """Have each plain bfloat16 layer on the CPU multiply in float32."""
    for layer in network.modules():
        if type(layer) is torch.nn.Linear:
            weight = layer.weight
            if weight.dtype == torch.bfloat16 and weight.device.type == "cpu":
                layer.__class__ = WideLinear
