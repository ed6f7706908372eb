import json
import shutil

import pytest
from workflow.tiny_study import Project, tiny_config

pytestmark = pytest.mark.slow


@pytest.mark.skipif(not shutil.which("conda"), reason="needs conda on the PATH")
def test_a_target_runs_in_the_conda_environment(server, tmp_path, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    project = Project(tmp_path, tiny_config(server) | {"entailment": None}).create()
    with (project.package / "workflow/provenance.py").open("a") as code:
        code.write("\nimport sys, torch\nprint('JOB', sys.prefix, torch.__file__, __file__)\n")
    printed = project.run("probes", "--sdm", "conda")
    [line] = [line for line in printed.splitlines() if line.startswith("JOB")]
    _, python, library, crossnorm = line.split()
    assert "/.snakemake/conda/" in python and library.startswith(python)
    assert "/.snakemake/crossnorm/" in crossnorm
    assert json.loads((project.results / "probes/provenance.json").read_text())["versions"]["torch"]
    assert "Kenya" in project.tables()["probes/scores.csv"]
