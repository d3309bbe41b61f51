"""The Python examples of docs/data.md give their documented output, without a network."""

import os
import subprocess
import sys

import pytest

from tests.helpers import ROOT


@pytest.mark.slow
def test_data_frame_examples_give_their_documented_output(tmp_path):
    # datasets reads these variables when it is imported, so the examples get a new process.
    environment = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HOME": str(tmp_path)}
    command = [sys.executable, "-m", "doctest", "docs/data.md"]
    result = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout
