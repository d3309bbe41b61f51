import random
import re
from xml.etree import ElementTree

import pytest

from kospace.formats.office import docx
from tests.formats.office.helpers import (
    WORD_DECLARATIONS,
    WORD_NAMESPACE,
    assert_members_equal,
    create_docx_members,
    create_random_spacer,
    format_relationships,
    read_text,
    remove_spaces,
    rewrite_members,
    separate_characters,
)
from tests.helpers import invoke_cli

W = f"{{{WORD_NAMESPACE}}}"
DOCUMENT = "word/document.xml"
UNDERLINE = '<w:rPr><w:u w:val="single"/></w:rPr>'


def format_run(text, properties=""):
    return f'<w:r>{properties}<w:t xml:space="preserve">{text}</w:t></w:r>'


def format_field(instruction, result):
    begin, separate, end = (
        f'<w:r><w:fldChar w:fldCharType="{name}"/></w:r>' for name in ("begin", "separate", "end")
    )
    return f"{begin}<w:r><w:instrText>{instruction}</w:instrText></w:r>{separate}{result}{end}"


def format_text_box(text):
    content = f"<w:txbxContent><w:p>{format_run(text)}</w:p></w:txbxContent>"
    return (
        f"<mc:AlternateContent><mc:Choice><w:drawing><wp:anchor>{content}</wp:anchor></w:drawing>"
        f"</mc:Choice><mc:Fallback><w:pict>{content}</w:pict></mc:Fallback></mc:AlternateContent>"
    )


def format_control(properties, content):
    return f"<w:sdt><w:sdtPr>{properties}</w:sdtPr><w:sdtContent>{content}</w:sdtContent></w:sdt>"


def assert_rewritten(tmp_path, body, expected_body, *arguments, **options):
    actual = rewrite_members(docx, tmp_path, create_docx_members(body), *arguments, **options)
    assert_members_equal(actual, create_docx_members(expected_body))


# `·` is a space that the input lacks. Every gap is proposed, so the others are not editable.
INSERTION_CASES = {
    "across runs": format_run("가·나·") + "<w:proofErr/>" + format_run("다"),
    "outside an underline": format_run("가·") + format_run("나", UNDERLINE) + format_run("·다"),
    "outside a link": f"<w:hyperlink>{format_run('가·나')}</w:hyperlink>" + format_run("·다"),
    "after a footnote": format_run("가") + "<w:r><w:footnoteReference/></w:r>" + format_run("·나"),
    "tab and break": "<w:r><w:t>가·나</w:t><w:tab/><w:t>다</w:t><w:br/><w:t>라·마</w:t></w:r>",
    "references": format_run("&#44032;·&amp;·&#x1F600;·&lt;\r\n가·나"),
    "field": format_run("가·") + format_field("REF a", format_run("나다")) + format_run("·라"),
    "link field": format_field(' HYPERLINK "ab"', format_run("가·나")) + format_run("·다"),
    "nested field": format_field("TOC", format_field("HYPERLINK a", format_run("가나"))),
    "field across paragraphs": format_field("TOC", f"</w:p><w:p>{format_run('가나')}")
    + format_run("·다"),
    "simple field": f'<w:fldSimple w:instr="PAGE">{format_run("12")}</w:fldSimple>'
    + format_run("·쪽"),
    "equation": format_run("가")
    + "<m:oMath><m:r><m:t>xy</m:t></m:r></m:oMath>"
    + format_run("나·다"),
    "deletion": format_run("가·")
    + f"<w:del><w:r><w:delText>나다</w:delText></w:r></w:del><w:moveFrom>{format_run('라마')}"
    + f"</w:moveFrom><w:ins>{format_run('바·사')}</w:ins>",
    "text box": format_run("가·") + f"<w:r>{format_text_box('나·다')}</w:r>" + format_run("라"),
    "ruby": f"<w:r><w:ruby><w:rt>{format_run('かん')}</w:rt></w:ruby></w:r>" + format_run("가·나"),
    "content control": format_control("", format_run("가·나")),
    "bound control": format_control("<w:dataBinding/>", format_run("가나")),
    "placeholder": "</w:p>"
    + format_control("<w:showingPlcHdr/>", f"<w:p>{format_run('가나')}</w:p>")
    + "<w:p>",
}


@pytest.mark.parametrize("runs", INSERTION_CASES.values(), ids=INSERTION_CASES)
def test_spaces_are_inserted_only_in_editable_text(tmp_path, runs):
    body = f"<w:p>{runs}</w:p>"
    assert_rewritten(tmp_path, body.replace("·", ""), body.replace("·", " "))


def test_spaces_are_removed_across_runs_but_not_from_a_field(tmp_path):
    runs = format_run("가·") + format_run("·", UNDERLINE) + format_field("REF", format_run("나 다"))
    body = f"<w:p>{runs}{format_run('·라 ')}{format_field('REF', format_run(' 마'))}</w:p>"
    assert_rewritten(tmp_path, body.replace("·", " "), body.replace("·", ""), remove_spaces)


@pytest.mark.parametrize(
    ("element", "expected"),
    [
        ("<w:t>가</w:t>", '<w:t xml:space="preserve">가 </w:t>'),
        ("<w:t xml:space='default'>가</w:t>", '<w:t xml:space="preserve">가 </w:t>'),
        ("<w:t>  가</w:t>", '<w:t xml:space="preserve">가 </w:t>'),  # Word ignores the indent
        ("<w:t><![CDATA[a<]]></w:t>", '<w:t xml:space="preserve">a &lt; </w:t>'),
    ],
)
def test_a_trailing_space_is_preserved(tmp_path, element, expected):
    template = f"<w:p><w:r>{{}}</w:r>{format_run('나')}</w:p>"
    assert_rewritten(tmp_path, template.format(element), template.format(expected))


def test_a_removal_does_not_form_a_cdata_delimiter(tmp_path):
    body, expected = (f"<w:p>{format_run(text)}</w:p>" for text in ("]] >", "]]&gt;"))
    assert_rewritten(tmp_path, body, expected, remove_spaces)


def test_a_text_box_is_read_once(tmp_path):
    members = create_docx_members(
        f"<w:p>{format_run('가')}<w:r>{format_text_box('나다')}</w:r></w:p>"
    )
    assert read_text(docx, tmp_path, members) == "가\n나다\n"


def test_notes_and_headers_are_spaced_but_comments_are_not(tmp_path):
    types = ("header", "footer", "footnotes", "endnotes", "comments")
    members = create_docx_members("")
    members["word/_rels/document.xml.rels"] = format_relationships(
        *((name, f"{name}.xml") for name in types)
    )
    for name in types:
        members[f"word/{name}.xml"] = f"<a {WORD_DECLARATIONS}><w:p>{format_run('가나')}</w:p></a>"
    actual = rewrite_members(docx, tmp_path, members)
    assert [name for name in types if "가 나" not in actual[f"word/{name}.xml"].decode()] == [
        "comments"
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_the_encoding_and_prefixes_of_a_strict_document_are_kept(tmp_path, encoding):
    source = (
        f'\ufeff<?xml version="1.0" encoding="{encoding[:6]}"?>'
        '<document xmlns="http://purl.oclc.org/ooxml/wordprocessingml/main">'
        "<p><r><t>가나</t></r></p></document>"
    )
    members = create_docx_members("") | {DOCUMENT: source.encode(encoding)}
    expected = source.replace("가나", "가 나").encode(encoding)
    assert rewrite_members(docx, tmp_path, members)[DOCUMENT] == expected


def test_tracked_insertion_splits_the_run_and_another_authors_insertion(tmp_path):
    body = f'<w:p><w:ins w:id="1" w:author="Kim">{format_run("가나", UNDERLINE)}</w:ins></w:p>'
    expected = (
        f'<w:p><w:ins w:id="1" w:author="Kim">{format_run("가", UNDERLINE)}</w:ins>'
        f'<w:ins w:id="2" w:author="kospace">{format_run(" ", UNDERLINE)}</w:ins>'
        f'<w:ins w:id="3" w:author="Kim">{format_run("나", UNDERLINE)}</w:ins></w:p>'
    )
    assert_rewritten(tmp_path, body, expected, separate_characters, track_changes=True)


def test_tracked_removal_leaves_no_empty_run(tmp_path):
    expected = (
        f'<w:p>{format_run("가")}<w:del w:id="1" w:author="kospace"><w:r>'
        '<w:delText xml:space="preserve"> </w:delText></w:r></w:del></w:p>'
    )
    assert_rewritten(
        tmp_path, f"<w:p>{format_run('가 ')}</w:p>", expected, remove_spaces, track_changes=True
    )


def generate_paragraph(generator):
    ids = iter(range(1, 1000))

    def generate_run():
        properties = generator.choice(
            ["", UNDERLINE, f'<w:rPr><w:b/><w:rPrChange w:id="{next(ids)}"/></w:rPr>']
        )
        children = (
            generator.choice(["<w:tab/>", "<w:br/>", "<w:t/>", format_text_box("가 나다")])
            if generator.random() < 0.3
            else '<w:t xml:space="preserve">{}</w:t>'.format(
                "".join(generator.choices(["가", "a", " ", "&amp;", "&#32;", "😀"], k=3))
            )
            for _ in range(generator.randint(1, 3))
        )
        return f"<w:r>{properties}{''.join(children)}</w:r>"

    parts = []
    for _ in range(generator.randint(1, 5)):
        runs = "".join(generate_run() for _ in range(generator.randint(1, 2)))
        name = generator.choice(["w:ins", "w:moveTo", "w:hyperlink", "w:fldSimple", None, None])
        parts.append(f'<{name} w:id="{next(ids)}" w:author="Kim">{runs}</{name}>' if name else runs)
    return f"<w:p>{''.join(parts)}</w:p>"


def list_characters(element, omitted_tag=None, formatting=()):
    """List each character with its formatting, without kospace's `omitted_tag` revisions."""
    if element.get(f"{W}author") == "kospace":
        if element.tag == omitted_tag:
            return []
    elif element.tag in (f"{W}ins", f"{W}moveTo", f"{W}hyperlink"):
        formatting += (element.tag,)
    if element.tag in (f"{W}t", f"{W}delText", f"{W}tab", f"{W}br"):
        return [(character, formatting) for character in element.text or [element.tag]]
    formatting += tuple(child.tag for child in element.findall(f"{W}rPr/*"))
    return [item for child in element for item in list_characters(child, omitted_tag, formatting)]


def test_rejecting_revisions_gives_the_input_and_accepting_gives_the_untracked_output(tmp_path):
    for seed in range(60):
        members = create_docx_members(generate_paragraph(random.Random(seed)))
        untracked, tracked = (
            rewrite_members(
                docx,
                tmp_path,
                members,
                create_random_spacer(random.Random(seed)),
                track_changes=flag,
            )[DOCUMENT]
            for flag in (False, True)
        )
        original, expected = (
            list_characters(ElementTree.fromstring(each)) for each in (members[DOCUMENT], untracked)
        )
        root = ElementTree.fromstring(tracked)
        assert list_characters(root, f"{W}ins") == original, seed
        accepted = [character for character, _ in list_characters(root, f"{W}del")]
        # An element whose only spaces were removed is empty, and is listed by its tag.
        assert [each for each in accepted if each != f"{W}t"] == [
            character for character, _ in expected if character != f"{W}t"
        ], seed
        assert [item for item in expected if item[0] not in (" ", f"{W}t")] == [
            item for item in original if item[0] not in (" ", f"{W}t")
        ], seed
        ids = re.findall(rb'w:id="(\d+)"', tracked)
        assert len(ids) == len(set(ids)), seed


@pytest.mark.slow
def test_the_command_writes_a_document_that_python_docx_reads(tmp_path):
    from docx import Document

    document, path = Document(), tmp_path / "report.docx"
    paragraph = document.add_paragraph("오늘날")
    paragraph.add_run("씨가").bold = True
    paragraph.add_run("참좋네요")
    document.add_table(1, 1).cell(0, 0).text = "밥을먹었다"
    document.sections[0].header.paragraphs[0].text = "밥을먹었다"
    document.save(path)

    assert "+오늘 날씨가 참 좋네요" in invoke_cli("space", path, "--diff").stdout.decode()
    tracked_path = tmp_path / "tracked.docx"
    assert invoke_cli("space", path, "--track-changes", "-o", tracked_path).returncode == 0
    assert len(Document(tracked_path).element.xpath("//w:ins")) == 4
    assert invoke_cli("space", path, "--in-place").returncode == 0
    document = Document(path)
    runs = [(run.text, run.bold) for run in document.paragraphs[0].runs]
    assert runs == [("오늘 날", None), ("씨가", True), (" 참 좋네요", None)]
    assert document.tables[0].cell(0, 0).text == "밥을 먹었다"
    assert document.sections[0].header.paragraphs[0].text == "밥을 먹었다"
    assert invoke_cli("space", path, tracked_path, "--check").returncode == 0
