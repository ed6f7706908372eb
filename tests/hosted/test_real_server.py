import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest

from crossnorm.models import Decoding, Prompt, load_model

pytestmark = pytest.mark.slow
PROMPTS = [
    Prompt("What is the capital of France? Reply with one word."),
    Prompt("The capital of Japan?", examples=(("The capital of Italy?", "Rome"),)),
    Prompt("Tell me a long story."),
]


@pytest.fixture
def url(smol):
    pytest.importorskip("uvicorn", reason="needs `pip install 'transformers[serving]'`")
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    program = Path(sys.executable).with_name("transformers")
    options = ["--host", "127.0.0.1", "--port", str(port), "--dtype", "float32", "--device", "cpu"]
    with subprocess.Popen([program, "serve", smol.spec.id, *options]) as server:
        try:
            while True:
                assert server.poll() is None
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.5)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()


def test_transformers_serve_gives_the_replies_of_the_same_model_run_here(url, smol, store):
    decoding = Decoding(max_new_tokens=16)
    hosted = load_model({"kind": "hosted", "id": smol.spec.id, "base_url": url}, store)
    served, local = hosted.generate(PROMPTS, decoding), smol.generate(PROMPTS, decoding)
    assert [(r.text.strip(), r.status) for r in served] == [
        (r.text.strip(), r.status) for r in local
    ]
    assert "Paris" in served[0].text and served[2].status == "cut_off"
    assert all(reply.prompt_tokens > 0 for reply in served)
