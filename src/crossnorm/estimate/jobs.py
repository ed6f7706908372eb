"""The jobs that Snakemake would run, as it describes them in a dry run."""

import json
import re
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from crossnorm.errors import UserError
from crossnorm.workflow import SNAKEFILE

_CALL_FILE = re.compile(r"-m crossnorm\.workflow\.job (\S+\.json)")


@dataclass(frozen=True)
class Job:
    step: str
    settings: dict[str, Any]
    inputs: dict[str, Any]
    outputs: dict[str, str]

    @property
    def name(self) -> str:
        return self.step.partition(":")[2]

    @property
    def label(self) -> str:
        """The step and its first output, which tells one model's or system's job from another's."""
        output = Path(next(iter(self.outputs.values()))).with_suffix("")
        return f"{self.name} ({Path(*output.parts[2:]).as_posix().removeprefix('work/')})"

    @property
    def reads(self) -> set[str]:
        given = self.inputs.values()
        return {path for paths in given for path in ([paths] if isinstance(paths, str) else paths)}

    @property
    def pays(self) -> bool:
        """Whether it is given a hosted model."""
        return any(
            isinstance(v, dict) and v.get("kind") == "hosted" for v in self.settings.values()
        )


def pending_jobs(arguments: Sequence[str]) -> list[Job]:
    """The stale jobs, each after those it reads from. `arguments` are Snakemake's."""
    printed = snakemake(*arguments, "--dry-run", "--printshellcmds", "--rerun-incomplete")
    return [Job(**json.loads(Path(file).read_bytes())) for file in _CALL_FILE.findall(printed)]


def leading_to_payment(jobs: Sequence[Job]) -> list[Job]:
    """The jobs that pay, and those they wait for."""
    needed: list[Job] = []
    wanted: set[str] = set()
    for job in reversed(jobs):
        if job.pays or not wanted.isdisjoint(job.outputs.values()):
            needed.append(job)
            wanted |= job.reads
    return needed[::-1]


def snakemake(*arguments: str) -> str:
    snakefile = "Snakefile" if Path("Snakefile").exists() else SNAKEFILE
    command = [sys.executable, "-m", "snakemake", *arguments, "-s", snakefile, "--cores", "1"]
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if done.returncode:
        raise UserError(f"Snakemake stopped:\n{done.stdout[-3000:]}")
    return done.stdout
