"""The interpreted core gives the results of the compiled one, and replaces a stale build."""

import json
import os
import random
import shutil
import subprocess
import sys
import unicodedata
import zlib
from importlib.machinery import EXTENSION_SUFFIXES

import pytest

import hashseg
import kospace
from tests.helpers import ROOT

FRAGMENT_GROUPS = [
    [
        "오늘은",
        "학교에",
        "갈수",
        "없어요",
        "밥을",
        "ㅋㅋ",
        "3억5천",
        unicodedata.normalize("NFD", "한글날"),
    ],
    ["the", "Rain", "internationalization", "is", "NASA", "qzx", "don't", "café", "bonjour", "_"],
    ["我们", "明天", "图书馆", "去", "北京", "。", "３．５", "Wi-Fi", "𠮷"],
]
COMMON_FRAGMENTS = [
    *[" ", " ", "\n", "\t", "\u3000", ".", ",", '"', "(", "#", "12", "Мир", "\u0301", "\ud800"],
    *["👩‍👧", "a@example.org", "https://example.org/a?b=1", "{{name}}", "report.pdf"],
]
INTERPRETED_PROGRAM = """
import json, sys
from kospace.cli import main
from tests.core.test_compilation import compute_results
print(json.dumps(compute_results()))
main(["--version"])
"""


def compute_results():
    generator = random.Random(0)
    texts = [
        "".join(generator.choices(group * 8 + COMMON_FRAGMENTS, k=count))
        for group in [*FRAGMENT_GROUPS, [*FRAGMENT_GROUPS[0], *FRAGMENT_GROUPS[1]]]
        for count in [*range(12), 80]
    ]
    results = {}
    for model in ("auto", "ko", "en", "zh"):
        for fix in (False, True):
            spacer = kospace.Spacer(model, fix=fix, dictionary=["학교 에", "theRain"] * fix)
            results[f"{model}, fix={fix}"] = [spacer.probabilities(text) for text in texts]
    results["batch"] = list(kospace.Spacer().space_many(texts))
    results["hashtags"] = list(hashseg.segment_many(texts))
    results["alternatives"] = [list(map(list, hashseg.alternatives(text, 3))) for text in texts]
    return results


def run_program(program, directory, **variables):
    environment = os.environ | {"PYTHONPATH": str(directory)} | variables
    command = [sys.executable, "-c", program]
    return subprocess.run(
        command, cwd=directory, env=environment, capture_output=True, text=True, timeout=600
    )


@pytest.mark.slow
def test_interpreted_core_gives_identical_results():
    result = run_program(INTERPRETED_PROGRAM, ROOT, KOSPACE_INTERPRETED="1")
    assert (result.returncode, result.stderr) == (0, "")
    results_line, version_line = result.stdout.splitlines()
    assert version_line.endswith("(interpreted)")
    assert json.loads(results_line) == compute_results()


@pytest.mark.parametrize(
    ("state", "expected_loader", "warning_count"),
    [
        ("current", "ExtensionFileLoader", 0),
        ("without record", "ExtensionFileLoader", 0),  # as installed from a wheel
        ("source edited", "SourceFileLoader", 1),
        ("other source deleted", "SourceFileLoader", 1),
        ("KOSPACE_INTERPRETED", "SourceFileLoader", 0),
    ],
)
def test_stale_build_falls_back_to_the_sources(tmp_path, state, expected_loader, warning_count):
    """The extension module is an empty file, so this needs no compiler."""
    (package := tmp_path / "core").mkdir()
    shutil.copy(ROOT / "kospace" / "core" / "__init__.py", package)
    for name in ("loops.py", "other.py", f"loops{EXTENSION_SUFFIXES[0]}"):
        (package / name).touch()
    if state != "without record":
        checksums = dict.fromkeys(["loops.py", "other.py"], zlib.crc32(b""))
        (package / "compiled_sources.txt").write_text(json.dumps(checksums))
    if state == "source edited":
        (package / "loops.py").write_text("EDITED = True\n")
    if state == "other source deleted":
        (package / "other.py").unlink()

    program = "import importlib.util as u; print(type(u.find_spec('core.loops').loader).__name__)"
    variable = "1" if state == "KOSPACE_INTERPRETED" else ""
    result = run_program(program, tmp_path, KOSPACE_INTERPRETED=variable)
    assert result.stdout.strip() == expected_loader
    assert result.stderr.count("changed after it was compiled") == warning_count
