import copy
import shutil

import pytest
from fake_server import FakeServer
from workflow.tiny_study import Project, embed, reply, tiny_config, write_model


@pytest.fixture(scope="session")
def _first_run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tiny")
    with FakeServer() as server:
        project = Project(folder / "project", tiny_config(server)).create()
        write_model(project.dir / "t5", "seq2seq")
        project.run()
        shutil.copytree(project.dir, folder / "pristine")
        yield server, project, folder / "pristine"


@pytest.fixture
def finished(_first_run):
    """The tiny study just after a whole run, with its `server`."""
    server, first, pristine = _first_run
    shutil.rmtree(first.dir)
    shutil.copytree(pristine, first.dir)
    server.reply, server.embed = reply, embed
    server.requests.clear()
    server.answered.clear()
    project = Project(first.dir, copy.deepcopy(first.config))
    project.server = server
    return project
