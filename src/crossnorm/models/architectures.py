"""Which shortcuts leave a model's results as they are. Tests check each one named."""

import math
from typing import Any

TREE_READERS = frozenset(
    {"gemma", "gemma3_text", "gpt2", "gpt_neox", "granite", "llama", "mistral", "olmo2", "phi3"}
    | {"qwen2", "qwen3", "smollm3"}
)
"""Those that mix tokens only by plain causal attention, and so can read a prefix tree."""
PACKABLE = TREE_READERS | {"bart", "bert", "mpnet", "roberta", "t5", "xlm-roberta"}
"""Those that only call their linear layers, and never read the weights themselves."""
MASKING_RECURRENT = frozenset({"lfm2", "qwen3_5_moe_text", "qwen3_5_text", "qwen3_next"})
"""Those whose recurrent layers are left unchanged by padding."""


def tree_length(config: Any) -> float:
    """The longest row that can be read as part of a prefix tree."""
    if (
        config.model_type not in TREE_READERS
        or getattr(config, "attn_logit_softcapping", None)
        or getattr(config, "use_bidirectional_attention", False)
    ):
        return 0
    return min(getattr(config, "sliding_window", None) or math.inf, steady_length(config))


def steady_length(config: Any) -> float:
    """The length past which positions are encoded by the longest row of the batch."""
    config = config.get_text_config()
    rope = getattr(config, "rope_parameters", None) or {}
    by_layer = [part for part in rope.values() if isinstance(part, dict)] or [rope]
    limits = [math.inf]
    for part in by_layer:
        if part.get("rope_type") == "longrope":
            limits.append(part["original_max_position_embeddings"])
        elif "dynamic" in part.get("rope_type", ""):
            limits.append(config.max_position_embeddings - 1)
    return min(limits)


def pads_safely(config: Any) -> bool:
    """Whether rows may be padded on the left. Most recurrent layers read padding as input."""
    config = config.get_text_config()
    layers = set(getattr(config, "layer_types", None) or ())
    attends = hasattr(config, "num_attention_heads")
    only_attends = attends and layers <= {"full_attention", "sliding_attention"}
    return only_attends or config.model_type in MASKING_RECURRENT


def cache_bytes_per_token(config: Any, bytes_per_value: int) -> int:
    """The size of one token's keys and values in all layers, at most."""
    config = config.get_text_config()
    heads = getattr(config, "num_attention_heads", 1)
    size = getattr(config, "head_dim", None) or config.hidden_size // heads
    kept_heads = getattr(config, "num_key_value_heads", None) or heads
    return int(2 * config.num_hidden_layers * kept_heads * size * bytes_per_value)
