"""The hook, run by pre-commit from a local repository.

The configuration overrides the hook's `language`, so that it uses this environment and needs no
network. `.ci/run` also lets pre-commit install it.
"""

import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.cli.check.helpers import CORRECT, INCORRECT, read_text, write_files
from tests.helpers import COMMAND, ROOT

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(os.name != "posix" or not shutil.which("git"), reason="needs sh and git"),
]


def run_git(*arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    return subprocess.check_output(["git", *identity, *arguments], text=True).strip()


@pytest.fixture
def run_hook(tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.startswith("GIT_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=os.pathsep)
    write_files({"bin/kospace": f'#!/bin/sh\nexec {shlex.join(COMMAND)} "$@"\n'})
    Path("bin/kospace").chmod(0o755)
    run_git("init", "-q", "hooks")
    shutil.copy(ROOT / ".pre-commit-hooks.yaml", "hooks")
    run_git("-C", "hooks", "add", ".")
    run_git("-C", "hooks", "commit", "-qm", "Add the hook")
    repository = {"repo": str(tmp_path / "hooks"), "rev": run_git("-C", "hooks", "rev-parse", "@")}
    run_git("init", "-q", "project")
    monkeypatch.chdir("project")

    def run_hook(*arguments):
        hook = {"id": "kospace", "args": arguments}
        hook |= {"language": "unsupported", "language_version": "default"}
        config = {"repos": [repository | {"hooks": [hook]}]}
        write_files({".pre-commit-config.yaml": json.dumps(config)})
        run_git("add", ".")
        command = [sys.executable, "-m", "pre_commit", "run"]
        return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120)

    return run_hook


def test_hook_reports_and_corrects_staged_prose(run_hook):
    skipped = dict.fromkeys(["a.py", "requirements.txt", "drafts/b.md"], INCORRECT)
    write_files(skipped | {"안내.md": INCORRECT, "kospace.toml": 'exclude = ["drafts"]'})
    result = run_hook()
    assert result.returncode == 1
    assert "안내.md:1:2: " in result.stdout
    assert "2 findings in 1 of 1 file." in result.stdout
    assert "files were modified by this hook" in run_hook("--apply").stdout
    assert read_text("안내.md") == CORRECT
    assert run_hook().returncode == 0
    assert {name: read_text(name) for name in skipped} == skipped
