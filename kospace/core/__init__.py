"""Per-character text processing, with no I/O.

The modules that import `cython` are typed loops in Cython's pure-Python mode. They are compiled
where a C compiler is available, and otherwise run interpreted with identical results. Hence:

- Index NumPy arrays through `_as_view`: a `memoryview` yields `int`; NumPy scalars would overflow.
- Acquiring a view is slow, so classes hold theirs. If other modules' loops use a class, a `.pxd`
  file beside its module declares its C attributes and methods, which Python callers cannot access.
- Copy imported constants with `cython.declare`, which makes them C variables.
- Mask 64-bit arithmetic, since an interpreted `int` does not wrap.
- Divide only non-negative integers: C truncates where Python floors, and compiles `1 / 2` to 0.
- Negative indices are errors. Bounds checks are off only where every index comes from the same
  module's loop counters, and never where one comes from a model file or from the text.
"""

import json
import logging
import os
import sys
import zlib
from importlib.machinery import SOURCE_SUFFIXES, FileFinder, SourceFileLoader
from pathlib import Path

_DIRECTORY = Path(__file__).parent


def _is_build_stale() -> bool:
    """Return whether this is a checkout whose sources changed after `setup.py` compiled them."""
    record = _DIRECTORY / "compiled_sources.txt"
    checksums = json.loads(record.read_bytes()) if record.exists() else {}
    for name, checksum in checksums.items():
        path = _DIRECTORY / name
        if not path.exists() or zlib.crc32(path.read_bytes()) != checksum:
            logging.getLogger(__name__).warning(
                "%s changed after it was compiled, so kospace runs interpreted, which is slow; "
                "run ./install.sh again",
                path,
            )
            return True
    return False


if os.environ.get("KOSPACE_INTERPRETED") == "1" or _is_build_stale():
    # This finder ignores the extension modules beside the sources.
    sys.path_importer_cache[__path__[0]] = FileFinder(
        __path__[0], (SourceFileLoader, SOURCE_SUFFIXES)
    )
