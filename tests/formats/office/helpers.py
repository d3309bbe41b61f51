"""Builders of minimal archives, and spacers whose result a test controls."""

import io
import pickle
import zipfile

from kospace.formats.containers import ContainerOptions
from kospace.formats.markup import space_fields

WORD_NAMESPACE = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
SHEET_NAMESPACE = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
RELATIONSHIP_NAMESPACE = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
WORD_DECLARATIONS = (
    f'xmlns:w="{WORD_NAMESPACE}" '
    'xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006" '
    'xmlns:m="http://schemas.openxmlformats.org/officeDocument/2006/math" '
    'xmlns:wp="http://schemas.openxmlformats.org/drawingml/2006/wordprocessingDrawing"'
)


def build_archive(members, compression=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", compression) as archive:
        for name, content in members.items():
            archive.writestr(name, content, zipfile.ZIP_STORED if name == "mimetype" else None)
    return buffer.getvalue()


def read_members(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def format_relationships(*types_and_targets):
    elements = "".join(
        f'<Relationship Id="r{index}" Type="{RELATIONSHIP_NAMESPACE}/{name}" Target="{target}"/>'
        for index, (name, target) in enumerate(types_and_targets)
    )
    namespace = "http://schemas.openxmlformats.org/package/2006/relationships"
    return f'<Relationships xmlns="{namespace}">{elements}</Relationships>'


def create_docx_members(body):
    return {
        "_rels/.rels": format_relationships(("officeDocument", "word/document.xml")),
        "word/document.xml": (
            f"<w:document {WORD_DECLARATIONS}><w:body>{body}</w:body></w:document>"
        ),
    }


def create_hwpx_members(body):
    return {
        "mimetype": "application/hwp+zip",
        "Contents/section0.xml": (
            f'<sec xmlns:hp="http://www.hancom.co.kr/hwpml/2011/paragraph">{body}</sec>'
        ),
    }


def create_xlsx_members(rows, shared_strings=()):
    strings = "".join(f"<si>{string}</si>" for string in shared_strings)
    counts = f'count="{len(shared_strings)}" uniqueCount="{len(shared_strings)}"'
    return {
        "_rels/.rels": format_relationships(("officeDocument", "xl/workbook.xml")),
        "xl/workbook.xml": (
            f'<workbook xmlns="{SHEET_NAMESPACE}" xmlns:r="{RELATIONSHIP_NAMESPACE}">'
            '<sheets><sheet name="Data" r:id="r0"/></sheets></workbook>'
        ),
        "xl/_rels/workbook.xml.rels": format_relationships(
            ("worksheet", "/xl/sheet.xml"), ("sharedStrings", "strings.xml")
        ),
        "xl/sheet.xml": (
            f'<worksheet xmlns="{SHEET_NAMESPACE}"><sheetData>{rows}</sheetData></worksheet>'
        ),
        "xl/strings.xml": f'<sst xmlns="{SHEET_NAMESPACE}" {counts}>{strings}</sst>',
    }


def separate_characters(text):
    """Propose a space in every gap, so that a result shows which gaps are editable."""
    return "".join(
        " " + character
        if index and not (text[index - 1].isspace() or character.isspace())
        else character
        for index, character in enumerate(text)
    )


def remove_spaces(text):
    return text.replace(" ", "")


def create_random_spacer(generator):
    def space_randomly(text):
        kept = [character for character in text if character != " " or generator.random() < 0.5]
        return "".join(
            " " * (index > 0 and generator.random() < 0.3) + character
            for index, character in enumerate(kept)
        )

    return space_randomly


def rewrite_bytes(module, tmp_path, data, space_text=separate_characters, **options):
    def space_chunks(chunks):
        for chunk in chunks:  # workers receive pickled chunks
            yield space_fields(
                pickle.loads(pickle.dumps(chunk._replace(locate_offset=None))),
                lambda texts: map(space_text, texts),
            )

    path, output = tmp_path / "input", io.BytesIO()
    path.write_bytes(data)
    module.rewrite_file(path, output, ContainerOptions(**options), space_chunks)
    return output.getvalue()


def rewrite_members(module, tmp_path, members, space_text=separate_characters, **options):
    return read_members(
        rewrite_bytes(module, tmp_path, build_archive(members), space_text, **options)
    )


def read_text(module, tmp_path, members, **options):
    path = tmp_path / "input"
    path.write_bytes(build_archive(members))
    return "".join(chunk.source for chunk in module.read_chunks(path, ContainerOptions(**options)))


def assert_members_equal(actual, expected):
    assert {name: data.decode() for name, data in actual.items()} == expected
