import os
import re
import runpy
import subprocess
import sys

import pytest
from workflow.tiny_study import Project, tiny_config

from crossnorm.workflow import ROOT

TARGET = "results/tiny/norms/pairs.csv"
HOLD_GPUS = """
import os, sys
from crossnorm.workflow.gpus import own_gpus
with own_gpus(int(sys.argv[1])):
    print(os.environ["CUDA_VISIBLE_DEVICES"], flush=True)
    sys.stdin.read()
"""


@pytest.fixture
def project(server, tmp_path):
    project = Project(tmp_path, tiny_config(server) | {"entailment": None}).create()
    project.config["models"]["encoder"] = {"kind": "encoder", "id": "some/encoder", "gpus": 2}
    return project


def resources(printed):
    blocks = re.findall(r"rule (\w+):\n(?: +.*\n)*? +resources: (.*)", printed)
    return {rule: dict(re.findall(r"(\w+)=([^,]+)", listed)) for rule, listed in blocks}


def test_only_gpu_jobs_get_the_gpu_partition_and_type(project):
    profile = project.dir / "profiles/slurm/config.yaml"
    profile.write_text(re.sub(r"# (slurm_\w+|gpu_\w+):", r"\1:", profile.read_text()))
    asked = resources(project.run("norms", "--dry-run", "--workflow-profile", "profiles/slurm"))
    keys = ("gpu", "slurm_partition", "gpu_model", "slurm_account")
    assert [asked["embed_shard"].get(key) for key in keys] == ["2", "gpu", "a100", "my_account"]
    assert [asked["extract_norms"].get(key) for key in keys] == ["0", "cpu", None, "my_account"]


def test_a_gpu_job_gets_one_node_memory_for_its_weights_and_any_gpu_type(project):
    (project.dir / "large").mkdir()
    with (project.dir / "large/.model.safetensors").open("wb") as weights:
        weights.truncate(26_000 << 20)
    project.config["models"]["encoder"]["id"] = "large"
    profile = project.dir / "profiles/slurm/config.yaml"
    profile.write_text(profile.read_text().replace("# gpu_type: a100", "gpu_type: a100-80gb"))
    asked = resources(project.run(TARGET, "--dry-run", "--workflow-profile", "profiles/slurm"))
    embedding = asked["embed_shard"]
    assert (embedding["nodes"], embedding["slurm_extra"]) == ("1", "-G a100-80gb:2")
    assert int(embedding["mem_mb"]) > 52_000
    assert asked["find_neighbours"]["slurm_extra"] == "-G a100-80gb:1"


def test_a_cluster_without_gpus_is_asked_for_none(project):
    profile = project.dir / "profiles/slurm/config.yaml"
    profile.write_text(profile.read_text().replace("use_gpus: 1", "use_gpus: 0"))
    asked = resources(project.run(TARGET, "--dry-run", "--workflow-profile", "profiles/slurm"))
    assert {rule["gpu"] for rule in asked.values()} == {"0"}


@pytest.mark.parametrize(("visible", "given"), [("", "0"), ("3", "1"), ("0,1,2", "2")])
def test_a_workstation_gives_no_more_gpus_than_it_has(project, monkeypatch, visible, given):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", visible)
    assert resources(project.run(TARGET, "--dry-run"))["embed_shard"]["gpu"] == given


def test_concurrent_jobs_get_different_gpus_and_a_killed_job_frees_its_own(tmp_path):
    environment = {**os.environ, "CROSSNORM_GPUS": "4,5,6", "XDG_CACHE_HOME": str(tmp_path)}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}

    def job(count):
        return subprocess.Popen([sys.executable, "-c", HOLD_GPUS, count], env=environment, **pipes)

    with job("1") as first:
        assert first.stdout.readline() == "4\n"
        with job("2") as second:
            assert second.stdout.readline() == "5,6\n"
            with job("0") as without, job("1") as waiting:
                assert without.stdout.readline() == "\n"
                first.kill()
                assert waiting.stdout.readline() == "4\n"


def test_the_environment_follows_the_pins():
    wanted = runpy.run_path(str(ROOT / "envs/render.py"))["environment"]()
    assert (ROOT / "envs/jobs.yaml").read_text() == wanted
