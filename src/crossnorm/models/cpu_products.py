"""Matrix products at a CPU's full speed, through operators that torch does not document.

In fp32, torch's default library runs at half speed on an AMD: with AVX-512 always, and with AVX2 on
the few rows of a step of generation. oneDNN does not. The public route to it copies each input and
output, and lays the weights out anew for each product.
"""

from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

_ONEDNN = torch.backends.mkldnn.is_available() and (
    torch.backends.cpu.get_cpu_capability() in ("AVX2", "AVX512")
)
_TYPICAL_ROWS = 64
_LEAST_MULTIPLICATIONS = 1 << 22  # oneDNN compiles a kernel for each new shape


def suits_onednn(values: Tensor, weight: Tensor) -> bool:
    return (
        _ONEDNN
        and weight.is_cpu
        and weight.dtype == values.dtype == torch.float32
        and values.numel() * len(weight) >= _LEAST_MULTIPLICATIONS
        and not (torch.is_grad_enabled() and (values.requires_grad or weight.requires_grad))
    )


def linear(values: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    if not (weight.is_mkldnn or suits_onednn(values, weight)):
        return functional.linear(values, weight, bias)
    product: Tensor = torch.ops.mkldnn._linear_pointwise(values, weight, bias, "none", [], "")
    return product


def attention(
    query: Tensor, key: Tensor, value: Tensor, bias: Tensor, scale: float | None
) -> Tensor:
    """Attention by block, token and head. Its inputs are by block, head and token.

    In bf16 on a CPU, two plain products take a third of the time of torch's fused kernel.
    """
    if not (query.is_cpu and query.dtype == torch.bfloat16):
        return functional.scaled_dot_product_attention(
            query, key, value, bias, scale=scale, enable_gqa=True
        ).transpose(1, 2)
    blocks, heads, tokens, size = query.shape
    # The keys lie in memory head by head, so in that order the products copy none.
    key, value = key.transpose(0, 1), value.transpose(0, 1)
    grouped = query.unflatten(1, (len(key), -1)).transpose(0, 1)
    scores = grouped.flatten(2, 3) @ key.mT
    by_head = scores.unflatten(2, (-1, tokens))
    torch.add(bias, by_head, alpha=scale or size**-0.5, out=by_head)
    output = (scores.softmax(-1) @ value).unflatten(2, (-1, tokens))
    return output.permute(1, 3, 0, 2, 4).reshape(blocks, tokens, heads, -1)


class _Linear(torch.nn.Linear):
    packed: Tensor | None = None

    def forward(self, values: Tensor) -> Tensor:
        return linear(values, self.weight if self.packed is None else self.packed, self.bias)


def use_in(network: torch.nn.Module) -> None:
    """Route the network's plain linear layers through `linear`."""
    for module in network.modules():
        if type(module) is torch.nn.Linear and module.weight.is_cpu:
            module.__class__ = _Linear


def pack(network: Any) -> None:
    """Lay the weights out for oneDNN once. Then nothing but `linear` can read them.

    A step of generation has few rows, and would spend a third of its time on that layout. The
    output layer keeps its plain weights too, for they are often the input embeddings as well.
    """
    if not _ONEDNN:
        return
    head = network.get_output_embeddings()
    dtypes = [torch.float32] + [torch.bfloat16] * torch.ops.mkldnn._is_mkldnn_bf16_supported()
    for module in network.modules():
        if type(module) is _Linear and module.weight.dtype in dtypes:
            module.packed = torch.ops.mkldnn._reorder_linear_weight(module.weight, _TYPICAL_ROWS)
            if module is not head:
                module.weight = torch.nn.Parameter(module.packed, requires_grad=False)
