"""Work that is kept between runs: model replies, embeddings and checkpoints.

No file has two writers and nothing is locked, so jobs can share a store on a network file system.
"""

import json
import time
import uuid
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from crossnorm.errors import UserError
from crossnorm.files import atomic, write_text
from crossnorm.fingerprint import digest

FORMAT = 1
# Fingerprints of code whose results can stand for each other, the newest first. Work stored under
# one is not redone. These differ in rounding and, for the trainer, in dropout's draws.
SAME_WORK = {
    "entailment.trainer": ("5143ed3aaf3830a9573306a8695f29eb", "8c689d4752bb75bb19508f086f4241cb"),
    "entailment.nli_states": (
        "c05a1f7e326f23ce839d86678f3e24c4",
        "5a387c6ed50e721e74606c1b674276b6",
    ),
    "entailment.metrics.bertscore": (
        "4771c65d50a705fe4be16576e7d9aea8",
        "7b95ad4fbda260913e5ca5296199cbd2",
    ),
    "entailment.metrics.bleurt": (
        "a8be106572fc20a2d0834f03f3e3df8b",
        "7e646d7c091ee1a4f994c32247907f50",
    ),
    "models.causal": (
        "c36035aac9852bba083cc69b44949930",
        "041709e1440b8c42d72c1700a5dd38d0",
        "02ffa4a6b27f8bc28f9148749309ec40",  # the one above, on early Python 3.12 and 3.13
    ),
    "models.encoder": ("cc5f43ce420a867e67cc9c900f6b0847", "5b2f2778a5bfe3cd5107f2213e849cbf"),
    "models.masked": ("1dfc752db83e045ffa5cbf5569d1186f", "26925d0d53a5fde1c6efd938c2ecc5fe"),
    "models.seq2seq": ("bfd5fcd85b8210a972cd365193591750", "345f55c6f356242eeebee5ddfc505038"),
}


class Store:
    def __init__(self, root: Path | str = "store") -> None:
        self.root = Path(root)
        marker = self.root / "FORMAT"
        if marker.exists() and (found := marker.read_text().strip()) != str(FORMAT):
            raise UserError(
                f"{self.root} has format {found}, and this crossnorm reads format {FORMAT}. "
                "Upgrade crossnorm."
            )

    def records(self, namespace: Mapping[str, Any]) -> "Records":
        return Records(self._folder("records", namespace))

    def vectors(self, namespace: Mapping[str, Any]) -> "Vectors":
        return Vectors(self._folder("vectors", namespace))

    def checkpoint(self, key: Mapping[str, Any]) -> Path:
        """A folder that is kept for all work with this key."""
        return self._folder("checkpoints", key)

    def _folder(self, kind: str, key: Mapping[str, Any]) -> Path:
        alike = next((codes for codes in SAME_WORK.values() if key.get("code") in codes), ())
        keys = [key, *({**key, "code": code} for code in alike)]
        folders = [self.root / kind / digest(each) for each in keys]
        for folder in folders:
            if (folder / "about.json").exists():
                return folder
        write_text(self.root / "FORMAT", f"{FORMAT}\n")
        write_text(folders[0] / "about.json", json.dumps(key, indent=1, sort_keys=True))
        return folders[0]


def _new_name() -> str:
    # Names sort by age, so that every reader prefers the same one of two answers.
    return f"{time.time_ns():020d}-{uuid.uuid4().hex[:12]}"


class Records:
    """JSON values by key. Each writer appends to a JSON Lines file of its own."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._file = folder / f"{_new_name()}.jsonl"
        self._values: dict[str, Any] = {}
        for path in sorted(folder.glob("*.jsonl")):
            with path.open("rb") as lines:
                for line in lines:
                    # A torn line is work that was in flight, and is done again.
                    with suppress(ValueError, TypeError):
                        key, value = json.loads(line)
                        self._values.setdefault(key, value)

    def __contains__(self, key: str) -> bool:
        return key in self._values

    def get(self, key: str) -> Any:
        return self._values.get(key)

    def values(self) -> list[Any]:
        return list(self._values.values())

    def add(self, key: str, value: Any) -> None:
        self.extend([(key, value)])

    def extend(self, items: Iterable[tuple[str, Any]]) -> None:
        new = {key: value for key, value in items if key not in self._values}
        try:
            # Closing the file is what sends it to an NFS server.
            with self._file.open("a", encoding="ascii") as file:
                file.write("".join(json.dumps(item) + "\n" for item in new.items()))
        except OSError:
            # Never append to what may be half a line.
            self._file = self._folder / f"{_new_name()}.jsonl"
            raise
        self._values.update(new)


class Vectors:
    """Float32 vectors by `digest` key, in .npy shards that are written whole or not at all."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._shards: list[Path] = []
        self._places: dict[bytes, tuple[int, int]] = {}
        for path in sorted(folder.glob("[0-9]*.npy")):
            self._index(path)

    def __contains__(self, key: str) -> bool:
        return key.encode() in self._places

    def add(self, keys: Sequence[str], vectors: np.ndarray) -> None:
        shard = np.empty(len(keys), [("key", "S64"), ("vector", "<f4", vectors.shape[1:])])
        shard["key"], shard["vector"] = keys, vectors
        path = self._folder / f"{_new_name()}.npy"
        with atomic(path) as draft:
            np.save(draft, shard)
        self._index(path)

    def get(self, keys: Sequence[str]) -> np.ndarray:
        """One row for each key, all of which must be present."""
        if not keys:
            return np.empty((0, 0), np.float32)
        shards, rows = np.array([self._places[key.encode()] for key in keys]).T
        shape = self._open(self._shards[shards[0]])["vector"].shape[1:]
        vectors = np.empty((len(keys), *shape), np.float32)
        for shard in np.unique(shards):
            wanted = shards == shard
            vectors[wanted] = self._open(self._shards[shard])["vector"][rows[wanted]]
        return vectors

    def _index(self, path: Path) -> None:
        try:
            keys = self._open(path)["key"].tolist()
        except (ValueError, EOFError):  # Cut short by a crash or a copy: embed those texts again.
            return
        for row, key in enumerate(keys):
            self._places.setdefault(key, (len(self._shards), row))
        self._shards.append(path)

    @staticmethod
    def _open(path: Path) -> np.ndarray:
        return np.load(path, mmap_mode="r")
