import random
from xml.etree import ElementTree

import pytest

from kospace.formats.office import hwpx
from tests.formats.office.helpers import (
    assert_members_equal,
    create_hwpx_members,
    create_random_spacer,
    read_text,
    remove_spaces,
    rewrite_members,
)
from tests.helpers import invoke_cli

SECTION = "Contents/section0.xml"
LAYOUT = '<hp:linesegarray><hp:lineseg textpos="0"/></hp:linesegarray>'


def format_paragraph(content, layout=""):
    return f"<hp:p><hp:run>{content}</hp:run>{layout}</hp:p>"


def format_list(text):
    return f"<hp:subList>{format_paragraph(f'<hp:t>{text}</hp:t>')}</hp:subList>"


def format_field(attributes, text, content=""):
    return (
        f"<hp:ctrl><hp:fieldBegin {attributes}>{content}</hp:fieldBegin></hp:ctrl>"
        f"<hp:t>{text}</hp:t><hp:ctrl><hp:fieldEnd/></hp:ctrl>"
    )


# `·` is a space that the input lacks. Every gap is proposed, so the others are not editable.
INSERTION_CASES = {
    "across runs": "<hp:t>가·&amp;·</hp:t></hp:run><hp:run><hp:t/><hp:t>나</hp:t>",
    "whitespace": "<hp:t>가<hp:tab/>나<hp:lineBreak/>다<hp:nbSpace/>라<hp:fwSpace/>마·바</hp:t>",
    "highlight": "<hp:t>가·<hp:markpenBegin/>나<hp:markpenEnd/>·다</hp:t>",
    "deletion": "<hp:t>가·<hp:deleteBegin/>나다<hp:deleteEnd/>라</hp:t>",
    "deletion across paragraphs": "<hp:t><hp:deleteBegin/>가나</hp:t></hp:run></hp:p>"
    "<hp:p><hp:run><hp:t>다라<hp:deleteEnd/>마·바</hp:t>",
    "equation": "<hp:t>가</hp:t><hp:equation><hp:script>ab</hp:script></hp:equation>"
    "<hp:t>나·다</hp:t>",
    "table": f"<hp:tbl><hp:tr><hp:tc>{format_list('가·나')}</hp:tc></hp:tr></hp:tbl>",
    "text box": '<hp:t>가·</hp:t><hp:rect><hp:pos treatAsChar="0"/>'
    f"<hp:drawText>{format_list('나·다')}</hp:drawText></hp:rect><hp:t>라</hp:t>",
    "footnote": f"<hp:t>가</hp:t><hp:ctrl><hp:footNote>{format_list('나·다')}</hp:footNote>"
    "</hp:ctrl><hp:t>·라</hp:t>",
    "header": f"<hp:ctrl><hp:header>{format_list('가·나')}</hp:header></hp:ctrl>",
    "generated field": format_field('type="DATE"', "가나") + "<hp:t>·다</hp:t>",
    "link": format_field('type="HYPERLINK"', "가·나") + "<hp:t>·다</hp:t>",
    "memo": format_field('type="MEMO"', "가·나", format_list("다라")),
    "form prompt": format_field('type="CLICK_HERE" dirty="0"', "가나"),
    "filled form": format_field('type="CLICK_HERE" dirty="1"', "가·나"),
}


@pytest.mark.parametrize("content", INSERTION_CASES.values(), ids=INSERTION_CASES)
def test_spaces_are_inserted_only_in_editable_text(tmp_path, content):
    body = format_paragraph(content)
    actual = rewrite_members(hwpx, tmp_path, create_hwpx_members(body.replace("·", "")))
    assert_members_equal(actual, create_hwpx_members(body.replace("·", " ")))


def test_only_an_edited_paragraph_loses_its_line_layout(tmp_path):
    unchanged = format_paragraph("<hp:t>가</hp:t>", LAYOUT)
    members = create_hwpx_members(
        format_paragraph("<hp:t>가 </hp:t><hp:t>나</hp:t>", LAYOUT) + unchanged
    )
    expected = create_hwpx_members(format_paragraph("<hp:t>가</hp:t><hp:t>나</hp:t>") + unchanged)
    assert_members_equal(rewrite_members(hwpx, tmp_path, members, remove_spaces), expected)


def test_a_new_space_is_not_underlined(tmp_path):
    members = create_hwpx_members(
        '<hp:p><hp:run charPrIDRef="1"><hp:t>가</hp:t></hp:run>'
        "<hp:run><hp:t>나</hp:t></hp:run></hp:p>"
    )
    members["Contents/header.xml"] = (
        '<head><charPr id="1"><underline type="BOTTOM"/></charPr></head>'
    )
    assert "<hp:t> 나" in rewrite_members(hwpx, tmp_path, members)[SECTION].decode()


def test_sections_are_read_in_numeric_order_before_master_pages(tmp_path):
    members = {
        f"Contents/{name}.xml": create_hwpx_members(format_paragraph(f"<hp:t>{name}</hp:t>"))[
            SECTION
        ]
        for name in ("masterpage0", "section10", "section2")
    }
    assert read_text(hwpx, tmp_path, members) == "section2\nsection10\nmasterpage0\n"


def test_random_edits_change_only_spaces(tmp_path):
    for seed in range(60):
        generator = random.Random(seed)
        contents = generator.choices(list(INSERTION_CASES.values()), k=4)
        members = create_hwpx_members(format_paragraph("".join(contents)).replace("·", " "))
        actual = rewrite_members(hwpx, tmp_path, members, create_random_spacer(generator))[SECTION]
        ElementTree.fromstring(actual)
        assert remove_spaces(actual.decode()) == remove_spaces(members[SECTION]), seed


@pytest.mark.slow
def test_the_command_writes_a_document_that_python_hwpx_reads(tmp_path):
    from hwpx import HwpxDocument

    document, path = HwpxDocument.new(), tmp_path / "report.hwpx"
    document.add_paragraph("오늘날씨가참좋네요")
    document.save_to_path(path)
    assert invoke_cli("space", path, "--in-place").returncode == 0
    assert HwpxDocument.open(path).paragraphs[-1].text == "오늘 날씨가 참 좋네요"
    assert path.read_bytes()[30:57] == b"mimetypeapplication/hwp+zip"
