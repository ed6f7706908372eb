"""Time every rule on a synthetic study, and write results/scale.json.

10x is the papers' scale and 1x a tenth of it. The probes read the released prompts, which are
downloaded unless CROSSNORM_DATA names their folder.
"""

import argparse
import json
import random
import resource
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from typing import Any

import pandas as pd

from benchmarks.synthetic_study import COUNTRIES, probe_reply, reply, write_study
from crossnorm import read_answer
from crossnorm.core.files import write_text
from crossnorm.workflow import SNAKEFILE
from tests.fake_server import FakeServer

RESULTS = Path("results/scale.json")
REPLIES = 16_025
LANGUAGE_CHECK_PHRASES = 42
CROSSNORM = [str(Path(sys.executable).with_name("crossnorm"))]
# After its first seconds Snakemake samples a job twice a minute, and reports the last sample.
SAMPLE_OFTEN = """
from snakemake import benchmark, cli
timer, start = benchmark.ScheduledPeriodicTimer, benchmark.ScheduledPeriodicTimer.__init__
timer.__init__ = lambda self, interval: start(self, 0.25)
cli.main()
"""
SNAKEMAKE = [sys.executable, "-c", SAMPLE_OFTEN, "--snakefile", str(SNAKEFILE), "--cores", "1"]

Costs = dict[str, dict[str, float]]
"""By step: `cpu_s`, `wall_s` and, for a rule, `peak_mb`."""


def measure(scale: float, folder: Path) -> dict[str, Any]:
    folder.mkdir(parents=True)
    out = folder / "results/scale"
    with FakeServer() as server:
        server.reply = reply
        write_study(folder, scale / 10, server.spec)
        whole = _command(SNAKEMAKE, folder)
        asked = Counter(body["model"] for body in server.requests)
        embedded = sum(len(body["input"]) for body in server.requests if body["model"] == "aligner")
        if embedded > LANGUAGE_CHECK_PHRASES:
            raise RuntimeError("The stored vectors were not used, so the timings include a model.")
        steps = _rules(out / "timings") | {
            "whole workflow": whole,
            "snakemake, nothing to do": _command(SNAKEMAKE, folder, "Nothing to be done"),
            "crossnorm --help": _command([*CROSSNORM, "--help"], folder),
            "crossnorm score": _command(
                [*CROSSNORM, "score", "results/scale/entailment/predictions/prompted.csv"], folder
            ),
            "crossnorm.read_answer": _reading(round(REPLIES * scale)),
        }
    counts = pd.read_csv(out / "norms/alignment_counts.csv").set_index(["part", "stage"])["count"]
    sizes = {
        "Social Chemistry rows": int(counts["situations", "rows read"]),
        "questions with answers": int(counts["questions", "with an answer"]),
        "MB of answers": round((folder / "questions.jsonl").stat().st_size / 1e6),
        "aligned pairs": int(counts["pairs", "aligned"]),
        "labelled pairs": len(pd.read_csv(out / "norms/dataset.csv")),
        "distinct probe prompts": asked["probed"],
        "replies for read_answer": round(REPLIES * scale),
    }
    return {"sizes": sizes, "steps": steps}


def _rules(timings: Path) -> Costs:
    """Each job's costs, by its benchmark file. Imports are included."""
    costs = {}
    for path in sorted(timings.rglob("*.tsv")):
        row = pd.read_csv(path, sep="\t").iloc[0]
        name = str(path.relative_to(timings).with_suffix(""))
        costs[name] = {"cpu_s": row["cpu_time"], "wall_s": row["s"], "peak_mb": row["max_rss"]}
    return costs


def _command(command: list[str], folder: Path, expected: str = "") -> dict[str, float]:
    def spent() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    cpu, wall = spent(), time.perf_counter()
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if done.returncode or expected not in done.stdout + done.stderr:
        raise RuntimeError(done.stdout + done.stderr)
    return {"cpu_s": spent() - cpu, "wall_s": time.perf_counter() - wall}


def _reading(count: int) -> dict[str, float]:
    draw = random.Random(count)
    replies = [probe_reply(draw) for _ in range(count)]
    cpu, wall = time.process_time(), time.perf_counter()
    for text in replies:
        read_answer(text, COUNTRIES)
    return {"cpu_s": time.process_time() - cpu, "wall_s": time.perf_counter() - wall}


def markdown(runs: dict[str, Any]) -> str:
    """A table of sizes, and one of costs with the largest run's slowest step first."""
    sizes = pd.DataFrame({name: run["sizes"] for name, run in runs.items()})
    costs = pd.concat({name: pd.DataFrame(run["steps"]).T for name, run in runs.items()}, axis=1)
    costs = costs.sort_values((list(runs)[-1], "cpu_s"), ascending=False)
    units = {"cpu_s": ("CPU s", 1), "wall_s": ("wall s", 1), "peak_mb": ("peak MB", 0)}
    shown = {
        f"{name} {units[cost][0]}": column.map(f"{{:,.{units[cost][1]}f}}".format, "ignore")
        for (name, cost), column in costs.items()
    }
    return "\n\n".join(
        table.rename_axis(heading).to_markdown(disable_numparse=True, stralign=None)
        for heading, table in (
            ("Input", sizes.map("{:,}".format)),
            ("Step", pd.DataFrame(shown).fillna("")),
        )
    )


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.scale", description=__doc__)
    parser.add_argument("scales", nargs="*", type=float, default=[1, 10], help="default: 1 10")
    parser.add_argument("--keep", type=Path, help="a new folder in which to keep the studies")
    args = parser.parse_args()
    runs = json.loads(RESULTS.read_text()) if RESULTS.exists() else {}
    for scale in args.scales:
        with tempfile.TemporaryDirectory() as scratch:
            runs[f"{scale:g}x"] = measure(scale, Path(args.keep or scratch, f"{scale:g}x"))
        runs = dict(sorted(runs.items(), key=lambda run: float(run[0][:-1])))
        write_text(RESULTS, json.dumps(runs, indent=1) + "\n")
    print(markdown(runs))


if __name__ == "__main__":
    main()
