import pytest

from kospace.orthography.rule_sites import classify_gap, load_rule_sites


def classify_marked_gap(marked):
    """`|` precedes the first character after the gap."""
    return classify_gap(marked.replace("|", ""), marked.index("|"))


@pytest.mark.parametrize("site", load_rule_sites(), ids=lambda site: site.example)
def test_example_is_classified_by_its_own_site(site):
    marked = site.example.replace("|", " |" if site.spacing == "space" else "|")
    assert classify_marked_gap(marked) is site
    assert marked.index("|") in site.find_offsets(marked.replace("|", ""))


@pytest.mark.parametrize(
    ("marked", "rule", "article"),
    [
        ("나는 너|뿐이야", "particle", 41),
        ("열흘 |만에 왔다", "bound-noun", 42),
        ("70만 |원을 벌었다", "counter", 43),
        ("2억 |4천만 원", "number", 44),
        ("최 |부장이 말했다", "title", 48),
        ("어디로 갈|지 몰라", "ending", 2),
        ("제|9조를 보라", "affix", 2),
        ("밥을 안 |먹어", "negation", 2),
    ],
)
def test_gap_gets_its_rule_and_article(marked, rule, article):
    site = classify_marked_gap(marked)
    assert (site.rule, site.article) == (rule, article)


@pytest.mark.parametrize("marked", ["읽어 |주세요", "읽어|주세요", "귤 5 |개를", "귤 5|개를"])
def test_optional_gap_is_optional_with_either_spacing(marked):
    assert classify_marked_gap(marked).spacing == "optional"


@pytest.mark.parametrize("marked", ["하늘이 |파랗다", "고양|이", "|부터", "hello |world"])
def test_ordinary_gap_has_no_site(marked):
    assert classify_marked_gap(marked) is None


@pytest.mark.parametrize(
    "text",
    [
        "실수가 있었다",
        "값이 쌀뿐더러 좋다",
        "되는대로 살았다",
        "가 봤지만 여권이 없다",
        "크게 씩 웃었다",
    ],
)
def test_no_certain_site_contradicts_a_look_alike(text):
    for site in load_rule_sites():
        for offset in site.find_offsets(text) if site.certain else ():
            assert (text[offset - 1] == " ") == (site.spacing == "space"), site.example
