"""A local model's tokenizer and weights, and the batches that they are fed."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import numpy as np
import torch
import transformers

from crossnorm.config.models import LocalSpec
from crossnorm.errors import UserError
from crossnorm.models import cpu_products
from crossnorm.models.adapter import with_adapter
from crossnorm.models.architectures import PACKABLE
from crossnorm.models.device import native_precision, pick_device
from crossnorm.models.hub import model_folder, tokenizer_folder
from crossnorm.models.memory import reuse_freed_memory, too_large
from crossnorm.models.requests import Status

Ids = list[int]
_CPU_PASS_TOKENS = 512
_UNLIMITED = 10**9
_DTYPES = {"fp32": torch.float32, "bf16": torch.bfloat16, "fp16": torch.float16}
transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()


def load_network(kind: Any, spec: LocalSpec, *, training: bool = False, **options: Any) -> Any:
    """`kind.from_pretrained` on this job's device, but failing where it would make up a weight.

    A network for `training` is in fp32. Any other is frozen, in the model's precision.
    """
    reuse_freed_memory()
    device = pick_device()
    spread = device == "cuda" and spec.gpus > 1 and not training
    dtype = _DTYPES["fp32" if training else native_precision(spec)]
    options = {"dtype": dtype, "device_map": "auto" if spread else device, **options}
    try:
        network, report = kind.from_pretrained(
            model_folder(spec), output_loading_info=True, **options
        )
    except torch.OutOfMemoryError:
        raise too_large(spec, "its weights") from None
    except ValueError as error:
        cause = str(error).splitlines()[0]
        if "offload" in cause:
            raise too_large(spec, "its weights") from None
        raise UserError(f"{spec.id} is not of kind {spec.kind}: {cause}") from None
    # Layers that are left on the CPU or the disk would make every token many times slower.
    if spread and {"cpu", "disk"} & set(getattr(network, "hf_device_map", {}).values()):
        raise too_large(spec, "its weights")
    # A bare encoder's pooler, which many checkpoints lack, is never read. BLEURT's has a prefix.
    if missing := sorted(key for key in report["missing_keys"] if not key.startswith("pooler.")):
        raise UserError(
            f"{spec.id} lacks weights that it needs here, such as {missing[0]}. "
            "Check its `kind`, and a scorer's `layer`, or download it again."
        )
    if spec.adapter:
        network = with_adapter(network, spec, merged=training)
    if training:
        return network.train()
    cpu_products.use_in(network)
    # Some adapters, such as DoRA, read the weights that they change.
    if network.config.model_type in PACKABLE and not spec.adapter:
        cpu_products.pack(network)
    return network.eval().requires_grad_(False)


class Weights:
    auto_class: Any = transformers.AutoModel
    weights_of: "Weights | None" = None
    """The same model under other settings, whose network this one shares."""

    def __init__(self, spec: LocalSpec) -> None:
        self.spec = spec
        self.folder = model_folder(spec)
        self.config = transformers.AutoConfig.from_pretrained(self.folder)
        self.tokenizer = transformers.AutoTokenizer.from_pretrained(tokenizer_folder(spec))
        self.batch_tokens = spec.batch_tokens
        self.context = spec.context or self._own_context()
        unknown = self.tokenizer.unk_token_id
        # Byte-level tokenizers never need theirs, and often reuse a marker for it.
        markers = (self.tokenizer.eos_token_id, self.tokenizer.bos_token_id)
        self.unknown = None if unknown in markers else unknown
        self.pad = self.tokenizer.pad_token_id or 0

    def _own_context(self) -> int:
        positions = getattr(self.config.get_text_config(), "max_position_embeddings", _UNLIMITED)
        return int(min(positions, self.tokenizer.model_max_length))

    @cached_property
    def network(self) -> Any:
        return self.weights_of.network if self.weights_of else self._load()

    def _load(self) -> Any:
        return load_network(self.auto_class, self.spec)

    @property
    def pass_tokens(self) -> int:
        """Tokens in one pass of an encoder. On a CPU, more would only spill out of its caches."""
        on_cpu = self.network.device.type == "cpu"
        return min(self.batch_tokens, _CPU_PASS_TOKENS) if on_cpu else self.batch_tokens

    @contextmanager
    def unrounded(self, tokens: Iterable[int]) -> Iterator[None]:
        """Compute these tokens' logits in fp32. In bf16 they come in steps of about 0.1, so options
        would often tie, and a tie goes to the first.
        """
        wanted = sorted(set(tokens))
        head = self.network.get_output_embeddings() if wanted else None
        if not isinstance(head, torch.nn.Linear) or head.weight.dtype == torch.float32:
            yield
            return
        weight = head.weight[wanted].float()
        bias = None if head.bias is None else head.bias[wanted].float()

        def redo(_: Any, given: tuple[torch.Tensor], logits: torch.Tensor) -> torch.Tensor:
            logits = logits.float()
            exact = torch.nn.functional.linear(given[0].to(weight), weight, bias)
            logits[..., wanted] = exact.to(logits.device)
            return logits

        with head.register_forward_hook(redo):
            yield

    def text_ids(self, text: str, *, markers: bool = False) -> Ids:
        """Text stays text: `</s>` inside it is not the end marker."""
        return list(
            self.tokenizer.encode(text, add_special_tokens=markers, split_special_tokens=True)
        )

    def refusal(self, ids: Ids, room: int = 0) -> Status | None:
        """Why these tokens cannot be given to the model, if they cannot."""
        if len(ids) + room > self.context:
            return "too_long"
        return "unknown_tokens" if self.unknown in ids else None

    def padded(self, rows: Sequence[Ids], *, left: bool = False) -> dict[str, torch.Tensor]:
        device, ids = self.network.device, padded(rows, -1, "cpu", left=left)
        return {
            "input_ids": ids.masked_fill(ids < 0, self.pad).to(device),
            "attention_mask": (ids >= 0).long().to(device),
        }


def padded(rows: Sequence[Ids], fill: int, device: Any, *, left: bool = False) -> torch.Tensor:
    table = np.full((len(rows), max(map(len, rows))), fill)
    for place, row in zip(table, rows, strict=True):
        place[(len(place) - len(row)) * left :][: len(row)] = row
    return torch.from_numpy(table).to(device)


def batches(lengths: Sequence[int], tokens: int) -> Iterator[list[int]]:
    """Indices of rows of like length, in batches that hold at most `tokens` once padded."""
    batch: list[int] = []
    for index in sorted(range(len(lengths)), key=lambda i: -lengths[i]):
        if batch and (len(batch) + 1) * lengths[batch[0]] > tokens:
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch


def shared_length(first: Ids, second: Ids) -> int:
    """The length of the prefix that two rows share."""
    for position, (a, b) in enumerate(zip(first, second, strict=False)):
        if a != b:
            return position
    return min(len(first), len(second))
