"""Numbers that a workbook shows with leading zeros: the id 1 under the format 000 is 001."""

import re
import zipfile
from collections.abc import Iterator
from xml.etree import ElementTree

# Zeros, perhaps after a fixed text as in "P"000.
_FORMAT = re.compile(r'((?:"[^"]*"|\\.)*)(0{2,40})')


def padded_cells(archive: zipfile.ZipFile, sheet: str) -> Iterator[tuple[str, str, int]]:
    """Each such cell's address, the text before its digits, and the least number of digits."""
    if not (styles := _padding_styles(archive)):
        return
    with archive.open(_part_of(archive, sheet)) as content:
        for _, element in ElementTree.iterparse(content):
            if element.tag.endswith("}row"):
                for cell in element:
                    if cell.get("s") in styles and cell.get("r"):
                        yield cell.attrib["r"], *styles[cell.attrib["s"]]
                element.clear()


def _padding_styles(archive: zipfile.ZipFile) -> dict[str, tuple[str, int]]:
    if "xl/styles.xml" not in archive.namelist():
        return {}
    styles = ElementTree.fromstring(archive.read("xl/styles.xml"))
    formats = {
        one.get("numFmtId"): (re.sub(r'["\\]', "", found[1]), len(found[2]))
        for one in styles.iterfind("{*}numFmts/{*}numFmt")
        if (found := _FORMAT.fullmatch(one.get("formatCode", "")))
    }
    return {
        str(number): formats[style.get("numFmtId")]
        for number, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
        if style.get("numFmtId") in formats
    }


def _part_of(archive: zipfile.ZipFile, sheet: str) -> str:
    sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind("{*}sheets/{*}sheet")
    links = {
        one.get("name"): link for one in sheets for key, link in one.items() if key.endswith("}id")
    }
    relations = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = {one.get("Id"): one.attrib["Target"] for one in relations}[links[sheet]]
    return target[1:] if target.startswith("/") else f"xl/{target}"
