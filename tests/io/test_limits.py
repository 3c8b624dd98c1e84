"""Small files that would unpack to more than the memory holds."""

import zipfile

import openpyxl
import pytest

from demeanor.core.errors import RecordingError, StudyError
from demeanor.io.ratings import read_ratings
from demeanor.io.turns import read_turns

OPEN_DOCUMENT = "urn:oasis:names:tc:opendocument:xmlns"


def ods(path, rows):
    spaces = " ".join(f'xmlns:{name}="{OPEN_DOCUMENT}:{name}:1.0"' for name in ("office", "table", "text"))
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:body><office:spreadsheet>"
            f'<table:table table:name="a">{rows}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )
    return path


def row(*texts, down=1, across=1):
    cell = f'<table:table-cell table:number-columns-repeated="{across}"'
    cells = "".join(
        f'{cell} office:value-type="string"><text:p>{text}</text:p></table:table-cell>'
        if text
        else f"{cell}/>"
        for text in texts
    )
    return f'<table:table-row table:number-rows-repeated="{down}">{cells}</table:table-row>'


@pytest.mark.parametrize("name", ["a.ods", "a.xls"])
@pytest.mark.parametrize(
    "rows",
    [
        row("x", down=10**6, across=16_000),
        row("x", across=1000) + row("", down=10**6) + row("x"),
        row("long " * 2000, down=10**6),
    ],
)
def test_repeated_cells_are_refused(tmp_path, name, rows):
    with pytest.raises(StudyError, match="limit is 10,000,000 cells"):
        read_ratings(ods(tmp_path / name, rows))


def test_a_stray_cell_is_refused_with_its_place(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["AU1048576"] = "recording", 1
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(StudyError, match="row 1,048,576 and column 47"):
        read_ratings(tmp_path / "a.xlsx")


def test_empty_cells_that_only_have_a_style_do_not_count(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["recording", "warmth"])
    book.active.append(["a", 3])
    book.active["ZZ1048576"].number_format = "0.00"
    book.save(tmp_path / "a.xlsx")
    ods(tmp_path / "a.ods", row("recording", "warmth") + row("a", "3") + row("", down=10**6, across=1024))
    assert [read_ratings(tmp_path / name).rows["value"].tolist() for name in ("a.xlsx", "a.ods")] == [
        [3],
        [3],
    ]


def test_short_rows_under_a_very_wide_header_are_refused(tmp_path):
    (tmp_path / "a.csv").write_text("recording," + ",".join(map(str, range(5000))) + "\na,1" * 100_000)
    with pytest.raises(StudyError, match="limit is 10,000,000 cells"):
        read_ratings(tmp_path / "a.csv")


def test_deep_nesting_is_refused(tmp_path):
    space = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    tables = "<tbl><tr><tc>" * 20_000 + "</tc></tr></tbl>" * 20_000
    with zipfile.ZipFile(tmp_path / "a.docx", "w") as archive:
        archive.writestr("word/document.xml", f'<document xmlns="{space}"><body>{tables}</body></document>')
    tiers = "<TIER>" * 100_000 + "</TIER>" * 100_000
    (tmp_path / "a.eaf").write_text(f"<ANNOTATION_DOCUMENT>{tiers}</ANNOTATION_DOCUMENT>")
    with pytest.raises(RecordingError, match="nested more than 100 deep"):
        read_turns(tmp_path / "a.docx", "a")
    with pytest.raises(RecordingError, match="nested more than 100 deep"):
        read_turns(tmp_path / "a.eaf", "a")
