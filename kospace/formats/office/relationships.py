"""Finding the parts of a .docx or .xlsx file through their relationships (ECMA-376, part 2)."""

import posixpath
from typing import NamedTuple
from urllib.parse import unquote

from kospace.formats.office.archive import Archive
from kospace.formats.office.xml_parts import XmlPart


class Relationship(NamedTuple):
    id: str
    type: str  # the last component of the URI, which Strict and Transitional files share
    member_name: str


def read_relationships(archive: Archive, source_name: str) -> list[Relationship]:
    """Return the internal relationships of the member `source_name`, or of the package for ""."""
    directory, file_name = posixpath.split(source_name)
    name = posixpath.join(directory, "_rels", f"{file_name}.rels")
    if name.lower() not in archive.members:
        return []
    relationships = []
    for element in archive.read_part(name).iter_elements({"Relationship"}):
        if element.get_attribute("TargetMode") == "External":
            continue
        target = element.get_attribute("Target").replace("\\", "/")
        target = posixpath.normpath(posixpath.join("/", directory, target)).lstrip("/")
        relationships.append(
            Relationship(
                element.get_attribute("Id"),
                element.get_attribute("Type").rpartition("/")[2],
                target if target.lower() in archive.members else unquote(target),
            )
        )
    return relationships


def read_main_part(archive: Archive, root_name: str, expected_suffix: str) -> XmlPart:
    """Return the document or workbook part, whose root element must be `root_name`."""
    for _, relationship_type, member_name in read_relationships(archive, ""):
        if relationship_type == "officeDocument" and not member_name.endswith(".bin"):
            part = archive.read_part(member_name)
            if part.read_root().name == root_name:
                return part
    raise archive.create_type_error(expected_suffix)
