"""The two forms of stored results, each by the digest of its request: JSON values and vectors."""

import json
import time
import uuid
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any

import numpy as np

from crossnorm.core.files import atomic


def _new_name() -> str:
    # Names sort by age, so that every reader prefers the same one of two answers.
    return f"{time.time_ns():020d}-{uuid.uuid4().hex[:12]}"


def _oldest_first(folders: Sequence[Path], pattern: str) -> list[Path]:
    return sorted((path for f in folders for path in f.glob(pattern)), key=lambda path: path.name)


class Records:
    """JSON values. Each writer appends to a JSON Lines file of its own.

    Only the place of each value is held in memory.
    """

    def __init__(self, folders: Sequence[Path], stands: Callable[[Any], bool]) -> None:
        self._folders, self._stands = folders, stands
        self._file = folders[0] / f"{_new_name()}.jsonl"
        self._places: dict[str, tuple[Path, int]] = {}
        self._read_to: dict[Path, int] = {}
        self.refresh()

    def refresh(self) -> None:
        """Take in what other processes have added since."""
        for path in _oldest_first(self._folders, "*.jsonl"):
            if path == self._file:
                continue
            with path.open("rb") as lines:
                offset = lines.seek(self._read_to.get(path, 0))
                for line in lines:
                    # A torn line is work that is in flight, or was and is done again.
                    with suppress(ValueError, TypeError):
                        key, value = json.loads(line)
                        if self._stands(value):
                            self._places.setdefault(key, (path, offset))
                    offset += len(line) * line.endswith(b"\n")
            self._read_to[path] = offset

    def __contains__(self, key: str) -> bool:
        return key in self._places

    def get(self, keys: Sequence[str]) -> list[Any]:
        """A value for each key, all of which must be present."""
        values = {}
        places = sorted((*self._places[key], key) for key in set(keys))
        for path, group in groupby(places, itemgetter(0)):
            with path.open("rb") as file:
                for _, offset, key in group:
                    file.seek(offset)
                    values[key] = json.loads(file.readline())[1]
        return [values[key] for key in keys]

    def add(self, keys: Sequence[str], values: Sequence[Any]) -> None:
        new = {key: value for key, value in zip(keys, values, strict=True) if key not in self}
        places = {}
        try:
            # Closing the file is what sends it to an NFS server.
            with self._file.open("ab") as file:
                for item in new.items():
                    places[item[0]] = self._file, file.tell()
                    file.write(json.dumps(item).encode() + b"\n")
        except OSError:
            # Never append to what may be half a line.
            self._file = self._folders[0] / f"{_new_name()}.jsonl"
            raise
        self._places.update(places)


class Vectors:
    """Float32 vectors by `digest` key, in .npy shards that are written whole or not at all."""

    def __init__(self, folders: Sequence[Path]) -> None:
        self._folder = folders[0]
        self._shards: list[Path] = []
        self._places: dict[bytes, tuple[int, int]] = {}
        for path in _oldest_first(folders, "[0-9]*.npy"):
            self._index(path)

    def __contains__(self, key: str) -> bool:
        return key.encode() in self._places

    def add(self, keys: Sequence[str], vectors: Any) -> None:
        shard = np.empty(len(keys), [("key", "S64"), ("vector", "<f4", np.shape(vectors)[1:])])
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
