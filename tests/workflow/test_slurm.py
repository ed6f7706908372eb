"""The starter study, cut down, on the cluster of with_slurm.sh. Its models must be in the cache."""

import os
import re
import subprocess
import threading
import time

import pytest
import yaml
from workflow.tiny_study import Project

from crossnorm.config.study import overlaid, read_yaml
from crossnorm.resources import resource
from crossnorm.workflow import ROOT

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif("TEST_CLUSTER" not in os.environ, reason="run it through with_slurm.sh"),
]
STARTER = read_yaml(ROOT / "workflow_config.yaml")
A_GPU = "gres:gpu:a100-80gb:1"
CANCELLED = "rule_embed_shard"


def cut_down_starter(folder):
    few = {**STARTER["datasets"]["starter"], "limit": {"train": 16, "validation": 4, "test": 6}}
    tuned = {**STARTER["entailment"]["systems"]["t5-small"], "decoding": {"max_new_tokens": 8}}
    config = overlaid(
        STARTER,
        {
            "datasets": {"few": few},
            "norms": {"situations": {"file": "few.csv"}, "align": {"shards": 2}, "agreement": None},
            "analysis": {"refits": 0, "iterations": 50, "themes": {"encoder": None}},
            "probes": {"models": ["smollm-135m"], "languages": ["en"], "limit": 1},
        },
    )
    config["entailment"] = {"data": "few", "systems": {"t5-small": tuned}}
    config["probes"]["tasks"] = {"qa": STARTER["probes"]["tasks"]["qa"]}
    project = Project(folder, config).create()
    situations = resource("starter/situations.csv").read_text().splitlines(keepends=True)
    (folder / "few.csv").write_text("".join(situations[:5]))
    return project


def cluster_jobs():
    listed = subprocess.check_output(["scontrol", "--oneliner", "show", "jobs"], text=True)
    return [dict(re.findall(r"(\w+)=(\S+)", line)) for line in listed.splitlines() if "=" in line]


def disturb(project, run):
    """Cancel a running job, and change the config under the jobs that are still to come."""
    while run.poll() is None:
        for job in cluster_jobs():
            if job["Comment"].startswith(CANCELLED) and job["JobState"] == "RUNNING":
                subprocess.run(["scancel", job["JobId"]], check=True)
                edit = {"norms": {"extract": {"decoding": {"max_new_tokens": 1}}}}
                text = yaml.safe_dump(overlaid(project.config, edit))
                (project.dir / "workflow_config.yaml").write_text(text)
                return
        time.sleep(0.5)


def test_the_starter_gives_the_same_tables_on_slurm(tmp_path):
    cluster, local = cut_down_starter(tmp_path / "cluster"), cut_down_starter(tmp_path / "local")
    # Sums differ in their last digits between thread counts.
    one_thread = ("--max-threads", "1")
    profile = ("--workflow-profile", "profiles/slurm", "--jobs", "2")
    settings = cluster.dir / "profiles/slurm/config.yaml"
    settings.write_text(settings.read_text().replace("# gpu_type: a100", "gpu_type: a100-80gb"))
    cluster.run("fetch")
    run = cluster.start(*profile, *one_thread, "--slurm-init-seconds-before-status-checks", "2")
    threading.Thread(target=disturb, args=(cluster, run), daemon=True).start()
    printed = run.communicate()[0]
    assert run.returncode == 0, printed

    jobs = cluster_jobs()
    rules = {re.sub(r"^rule_|_wildcards_.*", "", job["Comment"]): job for job in jobs}
    with_gpu = {rule for rule, job in rules.items() if job.get("TresPerJob") == A_GPU}
    assert {
        "embed_shard",
        "find_neighbours",
        "extract_norms",
        "fine_tune",
        "ask_probes",
    } <= with_gpu
    assert "fit_topics" in rules.keys() - with_gpu
    assert "build_dataset" not in rules
    [cancelled] = (job for job in jobs if job["JobState"] != "COMPLETED")
    [_, retried] = (job for job in jobs if job["Comment"] == cancelled["Comment"])
    assert cancelled["JobState"] == "CANCELLED"
    for request in ("MinMemoryNode", "TimeLimit"):
        first, second = (int(re.match(r"\d+", job[request])[0]) for job in (cancelled, retried))
        assert second == 2 * first

    local.run(*one_thread)
    assert (cluster.results / "report.html").exists()
    assert len(local.tables()["norms/dataset.csv"].splitlines()) > 1
    assert cluster.tables() == local.tables()
