import csv
import io
import zipfile

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from picsense.crawler.local.table import read_rows
from tests.samples import draw, picture_bytes

CLEAN = 'file,text\na.png,"Héron, grey"\nb.png,007\n'


@pytest.fixture
def folder(tmp_path):
    for name in ("a", "b", "../outside"):
        draw(tmp_path / "in" / f"{name}.png", name)
    return tmp_path / "in"


def workbook(**sheets):
    def cell(value):
        return (
            f"<c><v>{value}</v></c>"
            if isinstance(value, int)
            else f'<c t="inlineStr"><is><t>{value}</t></is></c>'
        )

    kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    listed = "".join(f'<sheet name="{name}" r:id="{name}"/>' for name in sheets)
    links = "".join(
        f'<Relationship Id="{name}" Type="{kind}/worksheet" Target="worksheets/{name}.xml"/>'
        for name in sheets
    )
    with zipfile.ZipFile(content := io.BytesIO(), "w") as parts:
        main = f'<Relationship Id="main" Type="{kind}/officeDocument" Target="xl/workbook.xml"/>'
        parts.writestr("_rels/.rels", f"<Relationships>{main}</Relationships>")
        parts.writestr("xl/workbook.xml", f'<workbook xmlns:r="{kind}"><sheets>{listed}</sheets></workbook>')
        parts.writestr("xl/_rels/workbook.xml.rels", f"<Relationships>{links}</Relationships>")
        for name, rows in sheets.items():
            written = "".join(f"<row>{''.join(map(cell, row))}</row>" for row in rows)
            parts.writestr(
                f"xl/worksheets/{name}.xml", f"<worksheet><sheetData>{written}</sheetData></worksheet>"
            )
    return content.getvalue()


def captions(crawled):
    return {name: picture.caption for name, picture in crawled.pictures.items()}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.csv", CLEAN.encode()),
        ("t.csv", CLEAN.replace("\n", "\r\n").encode("utf-8-sig")),
        ("t.csv", CLEAN.encode("utf-16")),
        ("t.csv", CLEAN.replace(" grey", "\xa0\x1b[32mgrey\0").encode()),
        ("t.csv", "FILE; Caption\n\na.png;Héron, grey\n;\n.\\b.png;007\n".encode()),
        ("t.csv", ("My pictures, 2024\n\n" + CLEAN).encode()),
        ("t.tsv", "file\ttitle\na.png\tHéron, grey\nb.png\t007".encode()),
        ("t.jsonl", '{"File": "a.png", "text": "Héron, grey"}\n\n{"file": "b.png", "text": "007"}'.encode()),
    ],
)
def test_a_table_as_people_save_it(crawl, folder, name, content):
    (folder / name).write_bytes(content)
    assert captions(crawl(folder / name)) == {"a.png": "Héron, grey", "b.png": "007"}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (CLEAN.encode("cp1252"), "not UTF-8"),
        (b"picture,text\na.png,x\n", "no column url or file"),
        (b'file,text\na.png,"open\nb.png,x\n', "not closed"),
        (b"file,text,text\na.png,x,y\n", "2 columns named text"),
        (b"file,text\n", "no pictures"),
    ],
)
def test_an_ambiguous_table_is_refused_with_its_cause(crawl, folder, content, cause):
    (folder / "t.csv").write_bytes(content)
    assert cause in crawl(folder / "t.csv").outcome.error


def test_a_workbook_as_people_keep_it(crawl, folder):
    rows = [
        ["My pictures"],
        [],
        ["File", "Text", "label"],
        ["a.png", "Héron, grey", 7],
        ["b.png", "007", "007"],
    ]
    (folder / "t.xlsx").write_bytes(workbook(Notes=[["Ask Zoë"]], Empty=[], Pictures=rows))
    crawled = crawl(folder / "t.xlsx")
    assert captions(crawled) == {"a.png": "Héron, grey", "b.png": "007"}
    assert [picture.class_label for picture in crawled.pictures.values()] == ["7", "007"]
    (folder / "t.xlsx").write_text(CLEAN)
    assert "not a whole workbook" in crawl(folder / "t.xlsx").outcome.error


def test_one_bad_row_is_skipped(crawl, folder):
    (folder / "t.csv").write_text(
        "file,text\na.png,x\nb.png,too,many\n../outside.png,x\nc.png,x\n,no picture\n"
    )
    crawled = crawl(folder / "t.csv")
    assert crawled.pictures.keys() == {"a.png"}
    kinds = [reason.partition(":")[0] for reason in crawled.skips.values()]
    assert kinds == ["malformed row", "outside the table's folder", "unreadable", "malformed row"]
    assert "outside.png" in crawl(folder / "t.csv", root=folder.parent).pictures


def test_a_name_may_be_one_within_the_root(crawl, folder):
    (folder.parent / "t.csv").write_text("file,date\na.png,2020/03/04\nb.png,4/3/2020\n")
    crawled = crawl(folder.parent / "t.csv", root=folder)
    assert [(one.path, row.date) for row, one in crawled.shown] == [
        ("in/a.png", "2020-03-04T00:00:00"),
        ("in/b.png", None),
    ]
    assert "4/3/2020" in crawled.outcome.notes[0]


def test_several_rows_may_caption_one_picture(crawl, folder):
    (folder / "t.csv").write_text("file,text\na.png,first\na.png,second\n")
    assert len({document.key for document in crawl(folder / "t.csv").documents}) == 2


def test_img2datasets_tables_and_address_lists(crawl, server, tmp_path):
    server.routes = {"/a.png": picture_bytes(0)}
    url = f"{server.address}/a.png"
    pd.DataFrame({"URL": [url], "TEXT": ["A heron"], "LICENSE": ["cc-by-4.0"]}).to_parquet(
        tmp_path / "t.parquet"
    )
    (tmp_path / "t.txt").write_text(f"# birds\n{url}\n\n")
    picture = crawl(tmp_path / "t.parquet", allow_hosts=[server.address]).pictures["a.png"]
    assert (picture.caption, picture.license) == ("A heron", "CC BY 4.0")
    assert crawl(tmp_path / "t.txt", allow_hosts=[server.address]).pictures.keys() == {"a.png"}


@given(st.lists(st.text('ab ,;"\n|é', min_size=1).map(str.strip), max_size=5), st.sampled_from(",;\t|"))
def test_what_a_csv_writer_wrote_reads_back(tmp_path_factory, texts, separator):
    path = tmp_path_factory.getbasetemp() / "written.csv"
    rows = [{"file": f"{number}.png", "text": text} for number, text in enumerate(texts)]
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, ["file", "text"], delimiter=separator)
        writer.writeheader()
        writer.writerows(rows)
    assert list(read_rows(path, ["file"])) == rows
