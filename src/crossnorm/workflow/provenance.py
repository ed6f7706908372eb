"""The record of what made a study's results."""

import platform
import re
from importlib.metadata import requires, version
from typing import Any

from crossnorm.config.base import File, Settings
from crossnorm.config.models import LocalSpec, ModelSpec
from crossnorm.core.fingerprint import file_digest
from crossnorm.models import lock
from crossnorm.store import Store


class Used(Settings):
    config: dict[str, Any]
    files: list[File]
    models: dict[str, ModelSpec]
    parts: dict[str, dict[str, list[str]]] = {}


def record_provenance(used: Used) -> dict[str, Any]:
    """The resolved config, with the digest of each file and the revision of each model."""
    return {
        "study": used.config["study"],
        "starter": any(file.startswith("bundled:starter") for file in used.files),
        "config": used.config,
        "data": {file: file_digest(file.path) for file in used.files if file.path.exists()},
        "models": {name: _describe(spec) for name, spec in used.models.items()},
        "parts": used.parts,
        "versions": {"python": platform.python_version(), **_versions()},
    }


def _describe(spec: ModelSpec) -> dict[str, str]:
    if not isinstance(spec, LocalSpec):
        return {"kind": spec.kind, "id": spec.id}
    return lock.describe(spec, Store())


def _versions() -> dict[str, str]:
    needed = (line for line in requires("crossnorm") or () if "extra ==" not in line)
    names = {re.split(r"[^\w-]", line)[0] for line in needed}
    return {name: version(name) for name in ["crossnorm", *sorted(names)]}
