"""The workers of a Dask cluster. They need kospace, but not the user's files."""

import io
import pickle
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import distributed

import kospace
from kospace.errors import KospaceError, WorkerError
from kospace.inference.config import CONFIG_FILE
from kospace.inference.model import Model
from kospace.parallel.task import Chunk
from kospace.parallel.worker_pool import ChunkProcessor

_CONNECT_TIMEOUT_SECONDS = 10
_WORKER_TIMEOUT_SECONDS = 120


class _ModelPickler(pickle.Pickler):
    """Pickles a model's files in place of the directory path that a `Spacer` stores."""

    def persistent_id(self, value: object) -> dict[str, bytes] | None:
        if not isinstance(value, Path):
            return None
        model = Model(value)
        names = [CONFIG_FILE, *model.config.checksums]
        return {name: (model.file_directory / name).read_bytes() for name in names}


class _ProcessorPlugin(distributed.WorkerPlugin):
    """Installs the processor once on each worker, including any that joins or restarts later."""

    def __init__(self, processor: ChunkProcessor[Any]) -> None:
        self.name, self._version = f"kospace-{uuid.uuid4()}", kospace.__version__
        _ModelPickler(buffer := io.BytesIO()).dump(processor)
        self._pickled_processor = buffer.getvalue()

    def setup(self, worker: Any) -> None:
        if kospace.__version__ != self._version:
            raise KospaceError(f"a worker has kospace {kospace.__version__}, not {self._version}")
        self._directory = tempfile.TemporaryDirectory(dir=worker.local_directory)

        class ModelUnpickler(pickle.Unpickler):
            def persistent_load(_, files: dict[str, bytes]) -> Path:
                directory = Path(tempfile.mkdtemp(dir=self._directory.name))
                for name, content in files.items():
                    (directory / name).write_bytes(content)
                return directory

        self.processor = ModelUnpickler(io.BytesIO(self._pickled_processor)).load()

    def teardown(self, worker: Any) -> None:
        self._directory.cleanup()


@dataclass(frozen=True)
class _ClusterFuture:
    future: Any

    def result(self) -> Any:
        with _raise_as_worker_error("the cluster failed"):
            return self.future.result()


@dataclass(frozen=True)
class ClusterPool:
    client: Any
    plugin_name: str
    worker_count: int

    def submit_chunk(self, chunk: Chunk) -> _ClusterFuture:
        # Dask searches other argument types for nested tasks, but not bytes.
        future = self.client.submit(
            _process_chunk, self.plugin_name, pickle.dumps(chunk), pure=False
        )
        return _ClusterFuture(future)


def check_address(address: str) -> None:
    """Raise `WorkerError` for an unresolvable `address`, with which a client hangs at exit."""
    with _raise_as_worker_error(f"cannot reach a Dask scheduler at {address}"):
        distributed.comm.resolve_address(address)


@contextmanager
def open_cluster_pool(processor: ChunkProcessor[Any], address: str) -> Iterator[ClusterPool]:
    """Connect to the scheduler at `address`. Dask reassigns the chunks of a worker that dies."""
    check_address(address)
    with _raise_as_worker_error(f"cannot reach a Dask scheduler at {address}"):
        client = distributed.Client(address, timeout=_CONNECT_TIMEOUT_SECONDS, set_as_default=False)
    plugin = _ProcessorPlugin(processor)
    with client:
        try:
            with _raise_as_worker_error(f"the workers of {address} are not ready"):
                client.wait_for_workers(1, _WORKER_TIMEOUT_SECONDS)
                client.register_plugin(plugin)
            yield ClusterPool(client, plugin.name, sum(client.nthreads().values()))
        finally:
            with suppress(Exception):  # the first failure is the one to report
                client.unregister_worker_plugin(plugin.name)


@contextmanager
def _raise_as_worker_error(message: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # errors from Dask and its workers have no common base class
        raise WorkerError(f"{message}: {' '.join(str(error).split()) or repr(error)}") from None


def _process_chunk(plugin_name: str, chunk: bytes) -> Any:
    plugin: Any = distributed.get_worker().plugins[plugin_name]
    return plugin.processor(pickle.loads(chunk))
