import configparser
import shutil
import subprocess
import tomllib

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.helpers import ROOT, assert_cli_error


@pytest.fixture(scope="module")
def setup_config():
    config = configparser.ConfigParser()
    config.read(ROOT / "setup.cfg", "utf-8")
    return config


@pytest.fixture(scope="module")
def pins():
    lines = (ROOT / "constraints.txt").read_text("utf-8").splitlines()
    return [Requirement(line) for line in lines if not line.startswith("#")]


def test_constraints_are_exact_versions_without_urls(pins):
    assert "://" not in (ROOT / "constraints.txt").read_text("utf-8")
    for pin in pins:
        (specifier,) = pin.specifier
        assert specifier.operator == "==", pin
        assert "*" not in specifier.version, pin


def test_constraints_satisfy_every_declared_requirement(setup_config, pins):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
    lines = [
        *setup_config["options"]["install_requires"].split(),
        *" ".join(setup_config["options.extras_require"].values()).split(),
        *project["build-system"]["requires"],
        *project["dependency-groups"]["installer"],
    ]
    versions = {pin.name: next(iter(pin.specifier)).version for pin in pins}
    for requirement in map(Requirement, lines):
        assert versions[canonicalize_name(requirement.name)] in requirement.specifier, requirement


def test_every_extra_is_documented(setup_config):
    page = (ROOT / "docs" / "installation.md").read_text("utf-8")
    for extra in setup_config["options.extras_require"]:
        assert f"`{extra}`" in page


@pytest.mark.skipif(not shutil.which("sh"), reason="needs a POSIX shell")
@pytest.mark.parametrize("extra", ["tests", "packages", "--upgrade", "t.st"])
def test_installer_rejects_unknown_extra_before_writing(tmp_path, extra):
    for name in ("install.sh", "setup.cfg"):
        shutil.copy(ROOT / name, tmp_path)
    result = subprocess.run(["sh", tmp_path / "install.sh", "train", extra], capture_output=True)
    assert_cli_error(result, f"received '{extra}'", "train-torch, train, gpu, serve")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["install.sh", "setup.cfg"]
