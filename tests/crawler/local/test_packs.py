import io
import tarfile
import zipfile

import pytest

from picsense.crawler.job import Job
from picsense.crawler.local import packs
from picsense.crawler.local.read import read_local
from picsense.storage.known import Known, KnownDocument
from picsense.storage.records import Document, Skip, Unchanged
from tests.samples import picture_bytes

FILES = {
    "trip/cats/é.png": picture_bytes(0),
    "trip/cats/é.txt": b"A tabby",
    "../trip/dogs/b.png": picture_bytes(1),
    "trip/film.mp4": b"0" * 99,
    "trip/@eaDir/c.png/small.png": picture_bytes(2),
    "__MACOSX/trip/cats/._é.png": b"attributes",
}


def zipped(files):
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as pack:
        for name, member in files.items():
            pack.writestr(name, member)
    return content.getvalue()


def tarred(files, compression=""):
    with tarfile.open(fileobj=(content := io.BytesIO()), mode=f"w:{compression}") as pack:
        for name, member in files.items():
            (header := tarfile.TarInfo(name)).size = len(member)
            pack.addfile(header, io.BytesIO(member))
    return content.getvalue()


@pytest.mark.parametrize(
    ("name", "content"),
    [("a.ZIP", zipped(FILES)), ("a.tar", tarred(FILES))]
    + [(f"a.tar.{kind}", tarred(FILES, kind)) for kind in ("gz", "bz2", "xz", "zst")],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_pack_is_read_as_a_folder_is(crawl, tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    for source in (tmp_path, tmp_path / name):
        crawled = crawl(source)
        assert {one.path: (one.class_label, one.caption) for _, one in crawled.shown} == {
            f"{name}/trip/cats/é.png": ("cats", "A tabby"),
            f"{name}/trip/dogs/b.png": ("dogs", ""),
        }
        assert sorted(url.rpartition("/")[2] for url in crawled.skips) == ["%40eaDir", "film.mp4"]


def test_packs_nest_up_to_a_limit(crawl, tmp_path):
    content = b""
    for depth in (4, 3, 2, 1):
        content = zipped({f"{depth}.png": picture_bytes(depth), "in.zip": content})
    (tmp_path / "a.zip").write_bytes(content)
    crawled = crawl(tmp_path)
    assert crawled.pictures.keys() == {"1.png", "2.png", "3.png"}
    assert crawled.reason("in.zip/in.zip/in.zip").startswith("too large")


@pytest.mark.parametrize(
    ("name", "make"),
    [
        ("a.zip", lambda zeros: zipped({"a.png": zeros})),
        ("a.tgz", lambda zeros: tarred({"a.png": zeros}, "gz")),
        (
            "a.zip",
            lambda zeros: zipped(
                {"in.tar": tarred({"a.png": zeros[:40_000]}), "b.zip": zipped({"a.png": zeros})}
            ),
        ),
    ],
)
def test_a_bomb_is_refused(crawl, tmp_path, monkeypatch, name, make):
    monkeypatch.setattr(packs, "FREE_BYTES", 100_000)
    (tmp_path / name).write_bytes(make(bytes(3_000_000)))
    assert any("100 times its size" in reason for reason in crawl(tmp_path).skips.values())


@pytest.mark.parametrize(("name", "compression"), [("a.tar", ""), ("a.tgz", "gz")])
def test_a_pack_that_was_cut_short_gives_what_it_has(crawl, tmp_path, name, compression):
    content = tarred({f"{number}.bmp": picture_bytes(number, "BMP") for number in range(9)}, compression)
    (tmp_path / name).write_bytes(content[: len(content) // 2])
    (tmp_path / "junk.zip").write_text("junk")
    crawled = crawl(tmp_path)
    assert "0.bmp" in crawled.pictures
    assert crawled.reason(name).startswith("unreadable")
    assert crawled.reason("junk.zip").startswith("unreadable")


def test_a_refresh_reads_only_what_changed_and_retires_only_what_went(tmp_path):
    (source := tmp_path / "in").mkdir()
    known = Known()

    def refresh(content):
        if content:
            (source / "a.zip").write_bytes(content)
        found = {}
        for record in read_local(Job(source=str(source), collection=tmp_path, inbox=tmp_path), known):
            match record:
                case Document(key, links=links, version=version):
                    known.documents[key] = KnownDocument(version, False, links, [], None)
                    found[key] = "read"
                case Unchanged(key) | Skip(key):
                    found[key] = "gone" if getattr(record, "gone", False) else type(record).__name__
        return {key.rpartition("/")[2]: what for key, what in found.items() if not key.endswith("own.png")}

    (source / "own.png").write_bytes(picture_bytes(9))
    a, b = picture_bytes(0), picture_bytes(1)
    assert refresh(zipped({"a.png": a, "b.png": b})) == {"a.png": "read", "b.png": "read", "a.zip": "read"}
    assert refresh(None) == {"a.png": "Unchanged", "b.png": "Unchanged"}
    assert refresh(b"half copied") == {"a.zip": "read"}
    assert refresh(zipped({"a.png": a})) == {"a.png": "Unchanged", "b.png": "gone", "a.zip": "read"}
