"""Hosted prompts a second, against the limit that latency and concurrency allow."""

import multiprocessing
import sys
import tempfile
import time
from pathlib import Path

from crossnorm.models import load_model
from crossnorm.store import Store

PROMPTS, LATENCY, CONCURRENCY = 2000, 0.2, 64


def _serve(connection) -> None:
    sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
    from fake_server import FakeServer

    with FakeServer() as server:
        server.latency = LATENCY
        connection.send(server.spec)
        connection.recv()
        connection.send((len(server.answered), server.most_at_once))


def run(scale: float) -> list[dict]:
    count = max(CONCURRENCY, round(PROMPTS * scale))
    # In its own process, the server does not compete for this one's interpreter lock.
    ours, theirs = multiprocessing.Pipe()
    multiprocessing.Process(target=_serve, args=(theirs,), daemon=True).start()
    spec = {**ours.recv(), "concurrency": CONCURRENCY}
    with tempfile.TemporaryDirectory() as folder:
        model = load_model(spec, store=Store(folder))
        model.generate(["This one imports the client, before the clock starts."])
        start = time.perf_counter()
        replies = model.generate([f"Is {number} a lucky number?" for number in range(count)])
        rate = count / (time.perf_counter() - start)
    ours.send("stop")
    answered, most_at_once = ours.recv()
    assert all(reply.status == "ok" for reply in replies)
    assert answered == count + 1 and most_at_once <= CONCURRENCY
    limit = CONCURRENCY / LATENCY
    return [
        {"name": "hosted", "ours": rate, "peer": limit, "ratio": rate / limit, "unit": "prompts/s"}
    ]
