import random

from kospace.training.data.synthetic_identifiers import IdentifierGenerator


def test_identifiers_use_abbreviations_and_camel_case_words_in_each_naming_style():
    generator = IdentifierGenerator(["get Name", "Sunny Day"], ["ptr"], random.Random(0))
    identifiers = set(generator.generate_identifiers(2000))
    assert {"name ptr", "NAME PTR", "Name Ptr", "name Ptr"} <= identifiers
    assert "sunny" not in " ".join(identifiers).lower()
