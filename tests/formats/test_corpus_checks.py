import pytest

from kospace import KospaceError
from kospace.formats.registry import read_items


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id\tdocument\tlabel\n99\t아 더빙.. 진짜\t0\n38\t흠 포스터 보고\t1\n", "tsv .*`columns`"),
        ("sentence1\tsentence2\n비가 온다\t눈이 온다\n", "'sentence1', 'sentence2'"),
        ("번호\t평\n1\t참 좋다\n2\t별로 안 좋다\n", "tab-separated"),
        ('{"text": "비가 온다"}\n\n{"text": "눈이 온다"}\n', "jsonl .*`columns`"),
        ("迈向/v  充满/v  希望/n  的/u  新/a  世纪/n  ——/w\n", "tags, such as '迈向/v'"),
        ("나/NP+는/JX 밥/NNG+을/JKO 먹/VV+었/EP+다/EF ./SF\n", "tags"),
        ("The/DT dog/NN ,/, his/PRP$ friend/NN ./.\n", "tags"),
    ],
)
def test_structured_text_is_rejected_unless_the_format_is_given(tmp_path, content, message):
    (path := tmp_path / "corpus.txt").write_text(content, "utf-8")
    with pytest.raises(KospaceError, match=f"{message}.*set `form` to text"):
        list(read_items(path, None, (), None))
    assert list(read_items(path, "text", (), None)) == content.splitlines()


@pytest.mark.parametrize(
    "content",
    [
        "",
        "철수\t안녕\n영희\t밥 먹었니?\n철수\t아니\n",
        "\t들여 쓴 문단\n\t다음 문단\n",
        "{웃으며} 안녕\n{}\n",
        "It runs at 5 km/h and/or faster.\n",
        "비가 온다\n" * 120,
    ],
)
def test_prose_is_read_whole(tmp_path, content):
    (path := tmp_path / "corpus.txt").write_text(content, "utf-8")
    assert list(read_items(path, None, (), None)) == content.splitlines()
