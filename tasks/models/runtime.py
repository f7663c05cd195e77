"""Runs a published checkpoint on onnxruntime, as a graph that is built from it on first use."""

import shutil
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import batched, starmap
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from picsense.tasks.models.cache import Checkpoint, cached_folder
from picsense.tasks.models.devices import CPU, CUDA, open_session
from picsense.tasks.models.interface import Report, Vectors
from picsense.tasks.threads import in_threads

if TYPE_CHECKING:
    from picsense.tasks.models.graph import Graph, Precision

GRAPH_FILE = "encoder.onnx"
GRAPH_VERSION = 4  # raise it when any model's graph is built differently
GPU_BATCH = 32

_loading = Lock()


@dataclass(frozen=True)
class OnnxModel[Item](ABC):
    """A `Model` that says how to build its graph, and how an item becomes that graph's input."""

    checkpoint: Checkpoint
    precision: Precision | None = field(default=None, kw_only=True)
    """By default, what is fastest on the device at hand."""

    width: ClassVar[int]
    extra_files: ClassVar[Sequence[str]] = ()
    """Those of the checkpoint that `prepare` needs. They are kept in `folder`."""
    threads: ClassVar[int] = 1
    """That share one item. Each has an item of its own, unless items come singly."""
    together: ClassVar[int] = 1
    """The items that `finish` is given at once, on a CPU."""

    @abstractmethod
    def build(self, graph: Graph) -> None: ...

    @abstractmethod
    def prepare(self, item: Item) -> NDArray[Any]: ...

    def finish(self, outputs: Sequence[Vectors]) -> Vectors:
        """From the rows that the graph gives for each of some items to their embeddings."""
        return np.concatenate(outputs)

    @property
    def name(self) -> str:
        return self.checkpoint.repository

    @property
    def revision(self) -> str:
        return self.checkpoint.commit[:12]

    @property
    def provider(self) -> str:
        """Where it runs. Only a model whose inputs are all of one size can fill a GPU's batches."""
        return CPU

    @property
    def fastest(self) -> Precision:
        return "int8"

    @property
    def used_precision(self) -> Precision:
        return self.precision or self.fastest

    def install(self, report: Report | None = None) -> Path:
        """The folder that holds the graph."""
        precision = self.used_precision
        name = f"{self.name}@{self.revision}--{type(self).__name__}--{precision}--v{GRAPH_VERSION}"
        return cached_folder(name, partial(self._convert, precision, report))

    def embed(self, batch: Sequence[Item]) -> Vectors:
        if not batch:
            return np.zeros((0, self.width), np.float32)
        with _loading:
            session = _session(self)

        def run(*inputs: NDArray[Any]) -> Vectors:
            return session.run(None, {"input": np.stack(inputs)})[0].reshape(-1, self.width)

        parts: Iterator[Vectors]
        if self.provider == CUDA:  # the cores prepare the next items while the card works
            parts = starmap(run, batched(in_threads(self.prepare, batch), GPU_BATCH, strict=False))
        else:  # a quantised layer takes its range from all that it is given, so each item goes alone
            lots = list(batched(batch, self.together, strict=False))
            parts = in_threads(lambda lot: self.finish([run(self.prepare(item)) for item in lot]), lots)
        vectors = np.concatenate(list(parts))
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    def _convert(self, precision: Precision, report: Report | None, folder: Path) -> None:
        from picsense.tasks.models.graph import Graph

        self.build(Graph(self.checkpoint.fetch(report=report), folder / GRAPH_FILE, precision))
        for name in self.extra_files:
            shutil.copyfile(self.checkpoint.fetch(name, lambda done, total: None), folder / name)


@cache
def _session(model: OnnxModel[Any]) -> Any:
    """Kept apart from the model, which is thus a small value that can be sent to a worker."""
    return open_session(model.install() / GRAPH_FILE, model.provider, model.threads)
