"""What a job asks of the workstation or the scheduler."""

import re
import shlex
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from crossnorm.config.base import find
from crossnorm.config.hosted import HostedSpec
from crossnorm.config.models import LocalSpec
from crossnorm.models.device import visible_gpus
from crossnorm.workflow.gpus import offer_gpus

_MOST_THREADS = 8
_BATCH_MINUTES = 25 * 60
_LOADED = {"transformers": 2.5, "vllm": 1.2, "llama.cpp": 1.2}
"""Memory for each byte of a checkpoint: fp32 doubles one that is saved in bf16."""


class Site:
    """Where the jobs run. A cluster describes itself in its profile's `default-resources`."""

    def __init__(self, workflow: Any) -> None:
        limits = workflow.resource_settings
        defaults = (limits.default_resources or {}).items()
        self._profile = {name: str(value.raw).strip("'\"") for name, value in defaults}
        # Snakemake chooses its executor only after it has read the Snakefile.
        submits = "use_gpus" in self._profile or (limits.nodes and not limits.cores)
        on_cluster = submits or not workflow.is_main_process
        own_gpus = [] if on_cluster else visible_gpus()
        offer_gpus(own_gpus)
        self.has_gpus = bool(own_gpus) or (
            bool(on_cluster) and self._profile.get("use_gpus", "1").lower() not in ("0", "false")
        )
        self._on_cluster = on_cluster
        self.model_threads = _MOST_THREADS
        if own_gpus:
            if "gpu" not in workflow.global_resources:
                workflow.register_resource("gpu", len(own_gpus))
            # Leave cores for a job on each GPU.
            self.model_threads = min(_MOST_THREADS, max(1, (limits.cores or 1) // len(own_gpus)))

    def needs(self, *, mem_mb: Any = 2000, minutes: Any = 10, gpu: Any = False) -> dict[str, Any]:
        """A rule's resources. `gpu` is a count, or the job's models, of which local ones take GPUs.

        Each argument may be a function of the wildcards. Memory and time grow with each attempt.
        The memory is at least what those models need to load.
        """

        def gpus(wildcards: Any) -> int:
            wanted = _given(gpu, wildcards)
            counts = [spec.gpus for _, spec in find(LocalSpec, wanted)]
            own = int(wanted) if isinstance(wanted, int) else 0
            return max(counts, default=own) if self.has_gpus else 0

        def runtime(wildcards: Any, attempt: int) -> int:
            if any(spec.batch for _, spec in find(HostedSpec, _given(gpu, wildcards))):
                return _BATCH_MINUTES
            return int(attempt * _given(minutes, wildcards))

        def memory(wildcards: Any, attempt: int) -> int:
            specs = (spec for _, spec in find(LocalSpec, _given(gpu, wildcards)))
            loaded = sum(_LOADED[spec.engine] * weights_mb(spec) for spec in specs)
            return int(attempt * max(_given(mem_mb, wildcards), loaded + 2000))

        def with_gpus(name: str, value: Any) -> Callable[[Any], Any]:
            usual = self._profile.get(name)
            return lambda wildcards: _given(value, wildcards) if gpus(wildcards) else usual

        resources = {"mem_mb": memory, "runtime": runtime, "gpu": gpus}
        if self._on_cluster:
            resources["nodes"] = with_gpus("nodes", 1)  # or Slurm may split a job's GPUs
        if partition := self._profile.get("gpu_partition"):
            resources["slurm_partition"] = with_gpus("slurm_partition", partition)
        if re.fullmatch(r"[\w.]+", kind := self._profile.get("gpu_type", "")):
            resources["gpu_model"] = with_gpus("gpu_model", kind)
        elif kind:
            # The Slurm plugin refuses a name such as a100-80gb, so sbatch is told directly.
            extra = f"{self._profile.get('slurm_extra', '')} -G {shlex.quote(kind)}".lstrip()
            resources["slurm_extra"] = with_gpus("slurm_extra", lambda w: f"{extra}:{gpus(w)}")
            resources["gpu"] = lambda wildcards: 0
        return resources


def weights_mb(spec: LocalSpec) -> int:
    """The size of a model's weights on disk, or 0 if they have not been downloaded."""
    place = Path(spec.id, spec.file or "")
    if not place.exists():
        from huggingface_hub import try_to_load_from_cache

        with suppress(ValueError):
            name = spec.file or "config.json"
            found = try_to_load_from_cache(spec.id, name, revision=spec.revision)
            if isinstance(found, str):
                place = Path(found) if spec.file else Path(found).parent
    files = [*place.glob("*.safetensors")] or [*place.glob("pytorch_model*.bin")] or [place]
    return sum(file.stat().st_size for file in files if file.is_file()) >> 20


def _given(value: Any, wildcards: Any) -> Any:
    return value(wildcards) if callable(value) else value
