"""Runs the tables of examples in docs/rules.md."""

import re

import pytest

from kospace import Spacer
from kospace.proofreading import RULES, apply_edits, find_edits, select_findings
from tests.helpers import ROOT

PAGE = (ROOT / "docs" / "rules.md").read_text("utf-8")
SECTIONS = dict(re.findall(r"^##+ `?(.+?)`?\n(.*?)(?=^##|\Z)", PAGE, re.MULTILINE | re.DOTALL))
ROW = re.compile(r"^\| `(.+?)` \| `(.+?)` \|(?: `(.+?)` \|$)?", re.MULTILINE)
EXAMPLES = [(rule, *row) for rule in RULES for row in ROW.findall(SECTIONS.get(rule, ""))]


def test_every_rule_has_examples():
    assert {example[0] for example in EXAMPLES} == set(RULES)


@pytest.mark.parametrize(("rule", "text", "expected", "entry"), EXAMPLES)
def test_example_is_found_under_its_rule(fixer, rule, text, expected, entry):
    spacer = Spacer(fix=True, dictionary=[entry]) if entry else fixer
    findings = select_findings(text, find_edits(spacer, text))
    assert apply_edits(text, findings) == expected
    assert {finding.rule for finding in findings} == {rule}
    assert select_findings(expected, find_edits(spacer, expected)) == []


@pytest.mark.parametrize("row", ROW.findall(SECTIONS["Optional spacings"]))
def test_optional_spacing_has_no_finding(fixer, row):
    for text in row[:2]:
        assert select_findings(text, find_edits(fixer, text)) == []


@pytest.mark.parametrize("language", ["en", "ko"])
def test_quoted_message_is_current(fixer, language):
    (edit,) = find_edits(fixer, "나도 할수 있다", language)
    assert edit.message in PAGE
