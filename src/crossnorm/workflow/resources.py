"""What a job asks of the workstation or the scheduler."""

from collections.abc import Callable
from typing import Any

from crossnorm.config.base import find
from crossnorm.config.hosted import HostedSpec
from crossnorm.config.models import LocalSpec
from crossnorm.workflow.gpus import offer_gpus, visible_gpus

_MOST_THREADS = 8
_BATCH_MINUTES = 25 * 60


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
        self.model_threads = _MOST_THREADS
        if own_gpus:
            if "gpu" not in workflow.global_resources:
                workflow.register_resource("gpu", len(own_gpus))
            # Leave cores for a job on each GPU.
            self.model_threads = min(_MOST_THREADS, max(1, (limits.cores or 1) // len(own_gpus)))

    def needs(self, *, mem_mb: Any = 2000, minutes: Any = 10, gpu: Any = False) -> dict[str, Any]:
        """A rule's resources. `gpu` is a count, or the job's models, of which local ones take GPUs.

        Each argument may be a function of the wildcards. Memory and time grow with each attempt.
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

        def only_with_gpus(name: str, value: str) -> Callable[[Any], str | None]:
            return lambda wildcards: value if gpus(wildcards) else self._profile.get(name)

        resources: dict[str, Any] = {
            "mem_mb": lambda wildcards, attempt: int(attempt * _given(mem_mb, wildcards)),
            "runtime": runtime,
            "gpu": gpus,
        }
        for ours, name in (("gpu_partition", "slurm_partition"), ("gpu_type", "gpu_model")):
            if ours in self._profile:
                resources[name] = only_with_gpus(name, self._profile[ours])
        return resources


def _given(value: Any, wildcards: Any) -> Any:
    return value(wildcards) if callable(value) else value
