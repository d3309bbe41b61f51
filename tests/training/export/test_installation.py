import subprocess
import sys

import pytest

from kospace.inference.model import Model
from kospace.training.export.installation import check_destination, install_model
from tests.helpers import ROOT

OLD_MODEL, NEW_MODEL = ROOT / "tests/stored/model_2", ROOT / "tests/stored/model_1"
FILE_NAMES = {path.name for path in NEW_MODEL.iterdir()}
# Each file is renamed twice, and the directory of the incoming model once after each pass.
RENAME_COUNT = 2 * len(FILE_NAMES) + 2
EXIT_AT_RENAME = """
import os, pathlib, sys
from kospace.training.export.installation import install_model
allowed_renames = iter(range(int(sys.argv[1])))
def exit_at_rename(event, arguments):
    if event == "os.rename" and next(allowed_renames, None) is None:
        os._exit(9)
sys.addaudithook(exit_at_rename)
install_model(*map(pathlib.Path, sys.argv[2:]))
"""


@pytest.mark.slow
@pytest.mark.parametrize("rename_count", range(RENAME_COUNT))
def test_killed_installation_leaves_a_complete_model(tmp_path, rename_count):
    install_model(OLD_MODEL, tmp_path)
    command = [sys.executable, "-B", "-c", EXIT_AT_RENAME, str(rename_count), NEW_MODEL, tmp_path]
    assert subprocess.run(command, check=False).returncode == 9
    expected = NEW_MODEL if rename_count > len(FILE_NAMES) else OLD_MODEL
    assert Model(tmp_path, memory_map=False).config == Model(expected).config
    check_destination(tmp_path, overwrite=True)
    install_model(NEW_MODEL, tmp_path)
    assert {path.name for path in tmp_path.iterdir()} == FILE_NAMES


def test_symbolic_link_is_replaced_and_its_target_is_unchanged(tmp_path):
    output, shared_table = tmp_path / "model", tmp_path / "table.npy"
    install_model(OLD_MODEL, output)
    (output / "table.npy").rename(shared_table)
    (output / "table.npy").symlink_to(shared_table)
    install_model(NEW_MODEL, output)
    assert shared_table.read_bytes() == (OLD_MODEL / "table.npy").read_bytes()
    assert Model(output).config == Model(NEW_MODEL).config
