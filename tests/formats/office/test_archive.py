import copy
import io
import random
import re
import struct
import zipfile
from xml.etree import ElementTree

import pytest

from kospace.errors import KospaceError
from kospace.formats.edits import apply_space_edits, find_space_edits
from kospace.formats.office import archive, docx, hwpx, xlsx, xml_parts
from tests.formats.office.helpers import (
    build_archive,
    create_docx_members,
    create_hwpx_members,
    create_random_spacer,
    create_xlsx_members,
    read_members,
    rewrite_bytes,
    rewrite_members,
)
from tests.helpers import assert_cli_error, invoke_cli

DOCUMENT = "word/document.xml"
DOCX_MEMBERS = create_docx_members(
    '<w:p><w:ins w:id="1"><w:r><w:rPr><w:b/></w:rPr><w:t>가나</w:t><w:tab/></w:r></w:ins></w:p>'
)
HWPX_MEMBERS = create_hwpx_members(
    "<hp:p><hp:run><hp:t>가나<hp:tab/>다</hp:t></hp:run><hp:linesegarray/></hp:p>"
)
XLSX_MEMBERS = create_xlsx_members(
    '<row r="1"><c r="A1" t="s"><v>0</v></c></row><row r="2"><c r="A2" t="s"><v>1</v></c></row>'
    '<row r="3"><c r="A3" t="inlineStr"><is><t>다라</t></is></c><c r="B3"/></row>',
    ["<t>text</t>", '<r><t>가나</t></r><rPh sb="0" eb="1"><t>a</t></rPh>'],
)
DOCX = build_archive(DOCX_MEMBERS)
COMPOUND_FILE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(504)
FUZZ_CASES = [
    (docx, DOCX_MEMBERS, {}),
    (docx, DOCX_MEMBERS, {"track_changes": True}),
    (hwpx, HWPX_MEMBERS, {}),
    (xlsx, XLSX_MEMBERS, {"columns": ("text",)}),
    (xlsx, XLSX_MEMBERS, {"columns": ("text",), "output_column": "new"}),
]


class UnseekableBuffer(io.BytesIO):
    def seek(self, *arguments):
        raise OSError


def patch_last_entry(data, field_offset, value):
    offset = data.rindex(b"PK\1\2") + field_offset
    return data[:offset] + value + data[offset + len(value) :]


def build_docx(source):
    return build_archive(DOCX_MEMBERS | {DOCUMENT: source})


def test_edits_reproduce_the_spaced_text():
    generator = random.Random(0)
    space_randomly = create_random_spacer(generator)
    for _ in range(500):
        text = "".join(generator.choices("ab  \n", k=generator.randrange(10)))
        spaced_text = space_randomly(text)
        assert apply_space_edits(text, find_space_edits(text, spaced_text)) == spaced_text


def test_an_unchanged_archive_keeps_all_its_bytes(tmp_path):
    assert rewrite_bytes(docx, tmp_path, DOCX, str) == DOCX


def test_other_members_keep_their_order_metadata_and_compressed_bytes(tmp_path):
    buffer = UnseekableBuffer()  # so that the input has data descriptors
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=0) as source:
        source.comment = b"comment"
        source.writestr("mimetype", HWPX_MEMBERS["mimetype"], zipfile.ZIP_STORED)
        source.writestr("Contents/section0.xml", HWPX_MEMBERS["Contents/section0.xml"])
        source.mkdir("BinData")
        with source.open("BinData/그림.bmp", "w", force_zip64=True) as member:
            member.write(b"pixel" * 100)
    output = rewrite_bytes(hwpx, tmp_path, buffer.getvalue())

    def list_metadata(data):
        with zipfile.ZipFile(io.BytesIO(data)) as file:
            assert (file.testzip(), file.comment) == (None, b"comment")
            return [
                (each.filename, each.compress_type, each.date_time, each.external_attr)
                for each in file.infolist()
            ]

    assert list_metadata(output) == list_metadata(buffer.getvalue())
    assert output[30:57] == b"mimetypeapplication/hwp+zip"
    assert b"pixel" * 100 in output  # level 0 is literal, so it was not recompressed


INVALID_FILES = {
    "the file is empty": (".docx", b""),
    "not a ZIP archive": (".docx", b"<html></html>"),
    "a PDF file": (".docx", b"%PDF-1.7"),
    "truncated": (".docx", DOCX[:-30]),
    "without its password": (".docx", COMPOUND_FILE + "EncryptedPackage".encode("utf-16-le")),
    "a binary .doc file": (".docx", COMPOUND_FILE + "WordDocument".encode("utf-16-le")),
    "save it as .hwpx": (".hwpx", COMPOUND_FILE + b"HWP Document File"),
    "encrypted": (".docx", patch_last_entry(DOCX, 8, b"\1")),
    "encrypted; save": (
        ".hwpx",
        build_archive(HWPX_MEMBERS | {"META-INF/manifest.xml": "<a><encryption-data/></a>"}),
    ),
    "an .xlsx file, not .docx": (".docx", build_archive(XLSX_MEMBERS)),
    "a .docx file, not .hwpx": (".hwpx", DOCX),
    "without the main part": (".docx", build_archive({"a.txt": ""})),
    "is missing": (".docx", build_archive({"_rels/.rels": DOCX_MEMBERS["_rels/.rels"]})),
    "same name": (".docx", build_archive(DOCX_MEMBERS | {DOCUMENT.upper(): ""})),
    "stored or deflated": (".docx", build_archive(DOCX_MEMBERS, zipfile.ZIP_BZIP2)),
    "cannot be extracted": (".docx", patch_last_entry(DOCX, 24, struct.pack("<L", 10))),
    "overlap": (".docx", patch_last_entry(DOCX, 20, struct.pack("<L", 10**6))),
    "limit of 200 times": (".docx", patch_last_entry(DOCX, 24, struct.pack("<L", 10**8))),
    "limit of 1,000,000,000": (".docx", patch_last_entry(DOCX, 24, struct.pack("<L", 2 * 10**9))),
    "limit of 256 levels": (
        ".docx",
        build_archive(create_docx_members("<a>" * 300 + "</a>" * 300)),
    ),
    "not valid XML: mismatched tag": (".docx", build_archive(create_docx_members("<w:p>"))),
    "undefined entity": (".docx", build_archive(create_docx_members("&a;"))),
    "has a DTD": (".docx", build_docx('<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>')),
    "never expanded": (".docx", build_docx('<!DOCTYPE a SYSTEM "a.dtd"><a/>'.encode("utf-16"))),
}


@pytest.mark.parametrize("message", INVALID_FILES)
def test_an_invalid_file_gets_one_line_and_no_output(tmp_path, message):
    suffix, data = INVALID_FILES[message]
    path, output_path = tmp_path / f"input{suffix}", tmp_path / f"output{suffix}"
    path.write_bytes(data)
    assert_cli_error(invoke_cli("space", path, "-o", output_path), path, message)
    assert not output_path.exists()


@pytest.mark.parametrize("limit_name", ["MAX_MEMBER_COUNT", "_MAX_DIRECTORY_BYTES"])
def test_too_many_members_are_rejected(tmp_path, monkeypatch, limit_name):
    monkeypatch.setattr(archive, limit_name, 1)
    with pytest.raises(KospaceError, match="ZIP members"):
        rewrite_bytes(docx, tmp_path, DOCX)


def test_a_paragraph_with_too_many_elements_is_rejected(tmp_path, monkeypatch):
    monkeypatch.setattr(xml_parts, "MAX_DESCENDANT_COUNT", 3)
    with pytest.raises(KospaceError, match="limit of 3 elements"):
        rewrite_bytes(docx, tmp_path, DOCX)


def test_nesting_at_the_limit_is_read(tmp_path):
    opener, closer = "<w:p><w:r><w:pict>", "</w:pict></w:r></w:p>"
    body = opener * 83 + "<w:p><w:r><w:t>가나</w:t></w:r></w:p>" + closer * 83
    assert "가 나" in rewrite_members(docx, tmp_path, create_docx_members(body))[DOCUMENT].decode()


@pytest.mark.slow
@pytest.mark.parametrize(("module", "members", "options"), FUZZ_CASES)
def test_corrupt_archives_raise_only_one_line_errors(tmp_path, module, members, options):
    generator, original = random.Random(0), build_archive(members)
    for _ in range(500):
        data = bytearray(original)
        for _ in range(generator.randint(1, 3)):
            data[generator.randrange(len(data))] = generator.choice(
                [0, 10, 255, generator.randrange(256)]
            )
        try:
            rewrite_bytes(module, tmp_path, data, **options)
        except KospaceError as error:
            assert "\n" not in str(error)  # noqa: PT017


@pytest.mark.slow
@pytest.mark.parametrize(("module", "members", "options"), FUZZ_CASES)
def test_mutated_xml_gives_an_error_or_well_formed_output(tmp_path, module, members, options):
    generator = random.Random(0)
    for _ in range(400):
        name = generator.choice([name for name in members if name.endswith(".xml")])
        root = ElementTree.fromstring(members[name])
        for _ in range(generator.randint(1, 3)):
            mutate_tree(root, generator)
        source = re.sub(
            " />", generator.choice(["/>", "\n/>"]), ElementTree.tostring(root, "unicode")
        )
        try:
            output = rewrite_bytes(
                module, tmp_path, build_archive(members | {name: source}), **options
            )
        except KospaceError:
            continue
        for member_name, data in read_members(output).items():
            if member_name.endswith(".xml"):
                ElementTree.fromstring(data)


def mutate_tree(root, generator):
    element, other = generator.choices(list(root.iter()), k=2)
    value = generator.choice(["", "-1", "0", "9" * 12, "A0", "ZZZZ1", "s", "str", "가나"])
    match generator.randrange(6):
        case 0:
            element.tag = other.tag
        case 1:
            element.insert(0, copy.deepcopy(other))
        case 2:
            del element[-1:]
        case 3:
            element.text = value
        case 4:
            element.attrib.clear()
        case 5:
            element.set(generator.choice(list(element.attrib) or ["r"]), value)
