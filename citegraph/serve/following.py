"""A graph for a process that runs for days."""

import gc
import os
import threading
from typing import Any, Self

from citegraph.graph import Graph

_SECONDS_BETWEEN_LOOKS = 0.5


class Follower:
    """Any read sees the latest publish. But an idle server would keep the old file open, and its text in caches,
    after an erasure. So a thread watches the file, and drops everything that was read from one that has been replaced.
    """

    def __init__(self, data_dir: str | os.PathLike[str] | None) -> None:
        self.graph = Graph(data_dir)
        self.folder = self.graph.folder
        self._stopped = threading.Event()
        self._watcher = threading.Thread(target=self._watch, args=[self.folder.published_versions()], daemon=True)

    def __enter__(self) -> Self:
        self._watcher.start()
        return self

    def __exit__(self, *_: Any) -> None:
        self._stopped.set()
        self._watcher.join()
        self.graph.close()

    def _watch(self, seen: object) -> None:
        while not self._stopped.wait(_SECONDS_BETWEEN_LOOKS):
            if (version := self.folder.published_versions()) != seen:
                seen = version
                # Requests in flight finish on the old Graph, and it goes with the last of them.
                self.graph.reader.close()
                self.graph = Graph(self.folder.root)
                gc.collect()
