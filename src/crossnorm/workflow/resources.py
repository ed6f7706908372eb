"""What a job asks of the machine or the scheduler."""

from typing import Any


def needs(*, mem_mb: Any = 2000, minutes: Any = 10, gpu: Any = False) -> dict[str, Any]:
    """A rule's resources. Each argument may be a function of the wildcards."""

    def growing(amount: Any) -> Any:
        return lambda wildcards, attempt: (
            attempt * (amount(wildcards) if callable(amount) else amount)
        )

    return {"mem_mb": growing(mem_mb), "runtime": growing(minutes)}
