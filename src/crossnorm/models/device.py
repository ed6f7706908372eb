"""Where local models run, and in which precision. torch is imported only when it must be asked."""

import os
import re
import shutil
import subprocess

from crossnorm.config.models import LocalSpec
from crossnorm.errors import UserError
from crossnorm.models.hub import model_config

BY_HARDWARE = ("auto", "fast")
_HALF_PRECISIONS = {"bfloat16": "bf16", "float16": "fp16"}


def visible_gpus() -> list[str]:
    """The ids of the GPUs that this process may use, found without importing torch."""
    if (chosen := os.environ.get("CUDA_VISIBLE_DEVICES")) is not None:
        return [name for name in chosen.replace(",", " ").split() if name != "-1"]
    if not shutil.which("nvidia-smi"):
        return []
    query = ["nvidia-smi", "--query-gpu=index", "--format=csv,noheader"]
    listed = subprocess.run(query, capture_output=True, text=True)
    return [] if listed.returncode else listed.stdout.split()


def pick_device() -> str:
    import torch

    if torch.cuda.is_available():
        return "cuda"
    # A scheduler sets this for a job that it gives GPUs, and so does the workflow.
    if given := re.match(r"\d|GPU-|MIG-", os.environ.get("CUDA_VISIBLE_DEVICES", "")):
        build = torch.version.cuda
        cause = f"is built for CUDA {build}, which needs a driver" if build else "is a CPU build"
        remedy = " of that version or later (see nvidia-smi)" if build else ""
        raise UserError(
            f"This job was given GPU {given.string}, but torch cannot use it. This torch "
            f"({torch.__version__}) {cause}{remedy}. Install a build that suits the driver. To run "
            "on the CPU instead, set CUDA_VISIBLE_DEVICES=-1, or `use_gpus: 0` on a cluster."
        )
    return "cpu"


def runs_natively(precision: str) -> bool:
    """Whether this job's GPU, or else its CPU, has instructions for `bf16` or `fp16`."""
    import torch

    if pick_device() == "cuda":
        return precision == "fp16" or torch.cuda.is_bf16_supported(including_emulation=False)
    has = torch.cpu.get_capabilities()
    return any(has.get(name) for name in (f"avx512_{precision}", f"amx_{precision}"))


def native_precision(spec: LocalSpec) -> str:
    """The model's precision, with `auto` or `fast` decided for this hardware."""
    if spec.precision not in BY_HARDWARE:
        return spec.precision
    half = preferred_precision(spec)
    return half if half != "fp32" and runs_natively(half) else "fp32"


def preferred_precision(spec: LocalSpec) -> str:
    """What `auto` or `fast` would be on hardware that runs everything."""
    if spec.precision == "fast":
        return "bf16"
    config = model_config(spec)
    places = (config, config.get("text_config") or {})
    stated = (place.get(key) for place in places for key in ("dtype", "torch_dtype"))
    half = _HALF_PRECISIONS.get(str(next(filter(None, stated), None)), "fp32")
    # T5's activations overflow in fp16.
    return "fp32" if half == "fp16" and spec.kind == "seq2seq" else half
