import os
import subprocess
import sys

from crossnorm.cli import main
from crossnorm.workflow import ROOT


def test_a_wheel_starts_a_study_outside_the_checkout(tmp_path):
    site, folder = tmp_path / "site", tmp_path / "my-study"

    def python(*arguments, cwd=tmp_path):
        environment = {**os.environ, "PYTHONPATH": str(site)}
        command = [sys.executable, *map(str, arguments)]
        done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout + done.stderr

    python("-m", "pip", "install", "--no-deps", "--target", site, ROOT)
    python(site / "bin/crossnorm", "init", folder)
    planned = python("-m", "snakemake", "--dry-run", cwd=folder)
    assert "results/starter/report.html" in planned
    assert str(site / "crossnorm/resources/starter") in planned
    assert (site / "crossnorm/packaged/envs/jobs.yaml").exists()
    assert not (folder / "rules").exists()


def test_init_overwrites_nothing(tmp_path, capsys):
    (tmp_path / "workflow_config.yaml").write_text("study: mine")
    assert main(["init", str(tmp_path)]) == 1
    assert "already holds workflow_config.yaml" in capsys.readouterr().err
    assert [path.read_text() for path in tmp_path.iterdir()] == ["study: mine"]
