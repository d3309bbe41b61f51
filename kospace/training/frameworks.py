"""Imports the training frameworks, and isolates training from the user's Keras configuration."""

import importlib.util
import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext

from kospace.errors import KospaceError
from kospace.optional_dependencies import import_modules

# The extra that installs each supported backend, in order of preference.
EXTRA_BY_BACKEND = {"tensorflow": "train", "torch": "train-torch"}
_STDERR_DESCRIPTOR = 2
# Keras' defaults, which the networks and their ONNX export assume. keras.json can override them.
_KERAS_SETTINGS = {
    "image_data_format": "channels_last",
    "floatx": "float32",
    "dtype_policy": "float32",
    "epsilon": 1e-7,
}


def select_backend() -> str:
    """Return Keras' backend if it is imported, else `KERAS_BACKEND`, else the first installed one.

    Raises:
        KospaceError: The backend is not supported.
    """
    choices = " or ".join(EXTRA_BY_BACKEND)
    if keras := sys.modules.get("keras"):
        if (name := keras.config.backend()) not in EXTRA_BY_BACKEND:
            raise KospaceError(
                f"KERAS_BACKEND must be {choices} before Keras is imported; "
                f"Keras is already using {name!r}"
            )
    elif name := os.environ.get("KERAS_BACKEND"):
        if name not in EXTRA_BY_BACKEND:
            raise KospaceError(f"KERAS_BACKEND must be {choices}, or unset; received {name!r}")
    else:
        name = next(filter(importlib.util.find_spec, EXTRA_BY_BACKEND), "tensorflow")
    return name


def get_keras_modules(*other_names: str) -> dict[str, list[str]]:
    """Return the backend, Keras and `other_names`, keyed by the extra that installs them."""
    name = select_backend()
    # The backend precedes Keras, which imports it, so that a failure names the right package.
    return {EXTRA_BY_BACKEND[name]: [name, "keras", *other_names]}


def import_frameworks(modules_by_extra: Mapping[str, Sequence[str]]) -> None:
    """Import every module, without start-up logs unless `TF_CPP_MIN_LOG_LEVEL` is 0.

    Raises:
        KospaceError: A module fails to import, or Keras is set to an unsupported backend.
    """
    # The variable takes precedence over keras.json, and is read when Keras is first imported.
    os.environ["KERAS_BACKEND"] = select_backend()
    # Otherwise TensorFlow reserves all GPU memory, which the encoder teacher needs as well.
    os.environ.setdefault("TF_FORCE_GPU_ALLOW_GROWTH", "true")
    # PyTorch's idle threads otherwise spin, which is several times slower when cores are shared.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")

    # TensorFlow writes some lines at import whatever its log level.
    is_quiet = os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3") != "0"
    with _discard_stderr() if is_quiet and sys.stderr else nullcontext():
        for extra, module_names in modules_by_extra.items():
            import_modules(extra, *module_names)
        _import_optional_tensorflow()


@contextmanager
def use_default_keras_settings() -> Iterator[None]:
    """Apply `_KERAS_SETTINGS`, and restore the caller's settings on exit."""
    from keras import config

    def apply_settings(settings: Mapping[str, object]) -> None:
        for name, value in settings.items():
            getattr(config, f"set_{name}")(value)

    previous_settings = {name: getattr(config, name)() for name in _KERAS_SETTINGS}
    apply_settings(_KERAS_SETTINGS)
    try:
        yield
    finally:
        apply_settings(previous_settings)


def _import_optional_tensorflow() -> None:
    """On any backend, Keras imports TensorFlow later, and tolerates only an `ImportError`."""
    if importlib.util.find_spec("tensorflow"):
        try:
            import_modules("train", "tensorflow")
        except KospaceError as error:
            if not isinstance(error.__cause__, ImportError):
                raise


@contextmanager
def _discard_stderr() -> Iterator[None]:
    """Redirect the file descriptor, since native code does not write through `sys.stderr`."""
    with open(os.dup(_STDERR_DESCRIPTOR), "wb") as original, open(os.devnull, "wb") as null:
        sys.stderr.flush()
        os.dup2(null.fileno(), _STDERR_DESCRIPTOR)
        try:
            yield
        finally:
            sys.stderr.flush()
            os.dup2(original.fileno(), _STDERR_DESCRIPTOR)
