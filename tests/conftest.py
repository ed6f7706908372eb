import os
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from hypothesis import settings

from crossnorm.models import load_model
from crossnorm.store import Store
from crossnorm.workflow import SNAKEFILE

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

SMOL = {"kind": "causal", "id": "HuggingFaceTB/SmolLM2-135M-Instruct"}
MINILM = {"kind": "encoder", "id": "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"}


@pytest.fixture(scope="session")
def data():
    if not os.environ.get("CROSSNORM_DATA"):
        pytest.skip("needs the papers' released files: set CROSSNORM_DATA to their folder")
    return Path(os.environ["CROSSNORM_DATA"]).resolve()


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path / "store")


@pytest.fixture(scope="session")
def smol(tmp_path_factory):
    return load_model(SMOL, store=Store(tmp_path_factory.mktemp("smol")))


@pytest.fixture(scope="session")
def minilm(tmp_path_factory):
    return load_model(MINILM, store=Store(tmp_path_factory.mktemp("minilm")))


@pytest.fixture(params=["default product", "oneDNN"])
def either_product(request, monkeypatch):
    """Both routes, whatever this CPU is and however small the model."""
    import torch

    if request.param == "oneDNN" and not torch.backends.mkldnn.is_available():
        pytest.skip("this build of torch has no oneDNN")
    monkeypatch.setattr("crossnorm.models.cpu_products._ONEDNN", request.param == "oneDNN")
    monkeypatch.setattr("crossnorm.models.cpu_products._LEAST_MULTIPLICATIONS", 1)


@pytest.fixture
def server():
    from fake_server import FakeServer

    with FakeServer() as running:
        yield running


class Study:
    """A folder in which the workflow runs as a user runs it."""

    def __init__(self, folder):
        self.dir = folder
        folder.mkdir(exist_ok=True)

    def run(self, config, *arguments, check=True):
        text = yaml.safe_dump(config, allow_unicode=True, sort_keys=False)
        (self.dir / "workflow_config.yaml").write_text(text, encoding="utf-8")
        cores = os.environ.get("OMP_NUM_THREADS", "2")
        command = [sys.executable, "-m", "snakemake", *arguments, "-s", SNAKEFILE, "--cores", cores]
        done = subprocess.run(command, cwd=self.dir, capture_output=True, text=True)
        assert done.returncode == 0 or not check, done.stdout + done.stderr
        return done


@pytest.fixture(scope="session")
def new_study(tmp_path_factory):
    """For a fixture that outlives one test."""
    return lambda name: Study(tmp_path_factory.mktemp(name))


@pytest.fixture
def study(tmp_path):
    return Study(tmp_path / "study")
