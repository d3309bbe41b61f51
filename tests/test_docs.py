import doctest

import pytest

from tests.helpers import ROOT


@pytest.mark.parametrize("page", ["README.md", "docs/usage.md", "docs/hashtags.md"])
def test_python_examples_give_their_documented_output(page):
    path = ROOT / page
    result = doctest.testfile(str(path), module_relative=False, encoding="utf-8")
    assert result.attempted > 0
    assert result.failed == 0
