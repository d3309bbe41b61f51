"""Compiles the modules of `kospace.core` that import Cython. All other metadata is in setup.cfg."""

import json
import os
import zlib
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

CORE_DIRECTORY = Path("kospace", "core")
SOURCES = [
    path
    for path in sorted(CORE_DIRECTORY.glob("*.py"))
    if "\nimport cython\n" in path.read_text("utf-8")
]
DECLARATIONS = sorted(CORE_DIRECTORY.glob("*.pxd"))
# Cython generates this module, so that the others share one copy of the memoryview code.
RUNTIME_MODULE = "kospace.core._cython_runtime"
COMPILER_DIRECTIVES = {
    "auto_pickle": False,
    "language_level": 3,
    "cdivision": True,
    "wraparound": False,
    "initializedcheck": False,
    "show_performance_hints": False,  # they advise against bounds checks
}


def create_extensions() -> list[Extension]:
    extensions = cythonize(
        [*map(str, SOURCES), Extension(RUNTIME_MODULE, [])],
        build_dir="build",
        compiler_directives=COMPILER_DIRECTIVES,
        shared_utility_qualified_name=RUNTIME_MODULE,
        quiet=True,
    )
    for extension in extensions:
        extension.optional = True  # without a C compiler, the same files run interpreted
        extension.extra_compile_args = ["-O2", "-g0"] if os.name == "posix" else []
    return extensions


class BuildExtensions(build_ext):
    def finalize_options(self) -> None:
        self.parallel = os.process_cpu_count()
        super().finalize_options()

    def copy_extensions_to_source(self) -> None:
        """In a checkout, record which sources were compiled, for `kospace.core` to compare."""
        for extension in self.extensions:
            Path(self.get_ext_filename(extension.name)).unlink(missing_ok=True)
        super().copy_extensions_to_source()
        checksums = {path.name: zlib.crc32(path.read_bytes()) for path in SOURCES + DECLARATIONS}
        (CORE_DIRECTORY / "compiled_sources.txt").write_text(json.dumps(checksums))


setup(ext_modules=create_extensions(), cmdclass={"build_ext": BuildExtensions})
