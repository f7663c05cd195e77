import gzip
import io
import zipfile
import zlib
from compression import zstd

import brotli
import pytest
from warcio.archiveiterator import ArchiveIterator
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from picsense.storage.errors import PicsenseError
from picsense.storage.pictures import image_id
from tests.samples import picture_bytes

SITE = "https://example.org"
PAGE = (
    '<meta name=robots content=noindex><img src=a.png alt="Кот"><img src=absent.png><img src=file:///b.png>'
)


class Warc:
    def __init__(self, packed=False):
        self.content = io.BytesIO()
        self.writer = WARCWriter(self.content, gzip=packed)

    def add(self, path, body, kind="image/png", year=2020, status="200 OK", **headers):
        http = StatusAndHeaders(status, [("Content-Type", kind), *headers.items()], "HTTP/1.1")
        fields = {"WARC-Date": f"{year}-01-01T00:00:00Z"}
        record = self.writer.create_warc_record(
            SITE + path, "response", io.BytesIO(body), len(body), warc_headers_dict=fields, http_headers=http
        )
        self.writer.write_record(record)
        return record.rec_headers["WARC-Payload-Digest"]

    def add_site(self):
        page = self.add("/", PAGE.encode("cp1251"), "text/html; charset=windows-1251")
        return {"/": page, "/a.png": self.add("/a.png", picture_bytes(0))}

    def revisit(self, path, digest, year):
        record = self.writer.create_revisit_record(SITE + path, digest, SITE + path, "2020-01-01T00:00:00Z")
        record.rec_headers["WARC-Date"] = f"{year}-01-01T00:00:00Z"
        self.writer.write_record(record)

    def save(self, path):
        path.write_bytes(self.content.getvalue())
        return path


def zipped(content, name="archive/data.warc.gz"):
    with zipfile.ZipFile(package := io.BytesIO(), "w") as file:
        file.writestr(name, content)
    return package.getvalue()


@pytest.mark.parametrize(
    ("name", "packed", "wrap"),
    [
        ("a.warc", False, bytes),
        ("a.warc.gz", True, bytes),
        ("a.warc", True, bytes),
        ("a.warc.gz", False, gzip.compress),
        ("download", True, bytes),
        ("a.wacz", True, zipped),
    ],
)
def test_reads_an_archive_however_it_is_packed_or_named(crawl, tmp_path, name, packed, wrap):
    warc = Warc(packed)
    warc.add_site()
    (tmp_path / name).write_bytes(wrap(warc.content.getvalue()))
    crawled = crawl(tmp_path / name)
    assert {name: picture.caption for name, picture in crawled.pictures.items()} == {"a.png": "Кот"}
    assert crawled.skips.keys() == {f"{SITE}/absent.png", "file:///b.png"}


@pytest.mark.parametrize(("source", "years"), [("", ["2020", "2023"]), ("0-later.warc", ["2023"])])
def test_revisits_resolve_across_files_and_keep_their_dates(crawl, tmp_path, source, years):
    first, later = Warc(), Warc()
    for path, digest in first.add_site().items():
        later.revisit(path, digest, 2023)
    first.save(tmp_path / "1-first.warc")
    later.save(tmp_path / "0-later.warc")
    shown = crawl(tmp_path / source).shown
    assert sorted(document.date[:4] for document, _ in shown) == years
    assert {picture.caption for _, picture in shown} == {"Кот"}


def test_each_capture_of_a_page_gets_the_picture_of_its_time(crawl, tmp_path):
    warc = Warc()
    for year in (2020, 2021):
        warc.add("/", b"<img src=old.png>", "text/html", year)
        warc.add("/old.png", b"", year=year, status="301 Moved", Location="/a.png")
        warc.add("/a.png", picture_bytes(year), year=year)
    shown = crawl(warc.save(tmp_path / "a.warc")).shown
    assert {d.date[:4]: a.image for d, a in shown} == {
        str(y): image_id(picture_bytes(y)) for y in (2020, 2021)
    }


def test_a_picture_that_a_script_asked_for_gets_its_pages_text(crawl, tmp_path):
    warc = Warc()
    warc.add("/", b"<title>Herons</title><script src=app.js></script>", "text/html")
    warc.add("/a.png", picture_bytes(0))
    request = StatusAndHeaders("GET /a.png HTTP/1.1", [("Referer", f"{SITE}/")], is_http_request=True)
    warc.writer.write_record(warc.writer.create_warc_record(f"{SITE}/a.png", "request", http_headers=request))
    assert crawl(warc.save(tmp_path / "a.warc")).texts("a.png", "title") == ["Herons"]


def test_the_bytes_and_not_the_address_or_type_say_what_is_a_picture(crawl, tmp_path):
    warc = Warc()
    warc.add_site()
    warc.add("/catalogo/7", picture_bytes(1), "application/octet-stream")
    warc.add("/logo.png", picture_bytes(2))
    assert crawl(warc.save(tmp_path / "a.warc")).pictures.keys() == {"a.png", "7"}


def test_a_narrower_scope_retires_nothing_and_junk_fails_every_time(build, tmp_path):
    warc = Warc()
    warc.add_site()
    warc.add("/other.png", picture_bytes(1))
    collection = build(tmp_path / "c", warc.save(tmp_path / "a.warc"), features="paper")
    cited = {(capture.archive, capture.url) for image in collection.images() for capture in image.captures}
    assert cited == {("a.warc", f"{SITE}/a.png"), ("a.warc", f"{SITE}/other.png")}
    with pytest.raises(PicsenseError, match="no pictures"):
        collection.run(tmp_path / "a.warc", exclude=[".png"])
    (tmp_path / "junk.warc").write_text("junk")
    for _ in range(2):
        summary = collection.run(tmp_path / "a.warc", tmp_path / "junk.warc", exclude=["a.png"])
        assert summary.counts["images"] == 2
        assert any("junk.warc" in note for note in summary.notes)


def test_a_damaged_archive_gives_what_it_has(crawl, tmp_path):
    warc = Warc(packed=True)
    warc.add_site()
    warc.add("/big.bmp", picture_bytes(1, "BMP", (900, 900)) + bytes(range(256)) * 99)
    (tmp_path / "a.warc.gz").write_bytes(warc.content.getvalue()[:-300])
    crawled = crawl(tmp_path / "a.warc.gz")
    assert crawled.pictures.keys() == {"a.png"}
    assert any(reason.startswith("damaged archive") for reason in crawled.skips.values())


@pytest.mark.data
@pytest.mark.parametrize(
    ("name", "least", "title"),
    [
        ("wikipedia.wacz", 20, "World Wide Web"),
        ("example.wacz", 5, "Webrecorder"),
        ("iana.warc.gz", 2, "IANA"),
    ],
)
def test_real_archives_give_their_pictures_with_their_pages_text(crawl, data, name, least, title):
    crawled = crawl(data / "warc" / name)
    titled = {a.image for d, a in crawled.shown if any(title in d.paragraphs[at] for at in d.title)}
    assert len(titled) >= least


@pytest.mark.data
def test_an_archived_article_gives_its_figures_and_no_icons(crawl, data):
    kept = [one for _, one in crawl(data / "warc" / "wikipedia.wacz").shown if not one.decoration]
    assert (len(kept), all(one.caption for one in kept)) == (12, True)


def chunked(body):
    return b"".join(b"%X;a=b\r\n%s\r\n" % (len(part), part) for part in (body[:9], body[9:], b""))


@pytest.mark.parametrize(
    ("headers", "pack"),
    [
        ({"Content-Encoding": "br"}, brotli.compress),
        ({"content-encoding": "ZSTD"}, zstd.compress),
        ({"Content-Encoding": "deflate"}, zlib.compress),
        ({"Content-Encoding": "deflate"}, lambda body: zlib.compress(body, wbits=-15)),
        ({"Content-Encoding": "gzip, br"}, lambda body: brotli.compress(gzip.compress(body))),
        ({"Content-Encoding": "UTF-8"}, bytes),
        ({"Transfer-Encoding": "Chunked"}, chunked),
        ({"Transfer-Encoding": "gzip, chunked"}, lambda body: chunked(gzip.compress(body))),
        ({"Transfer-Encoding": "chunked", "Content-Encoding": "br"}, bytes),
        ({"Content-Encoding": "gzip"}, bytes),
        ({"status": "103 Early Hints"}, lambda body: b"HTTP/2 200\r\n\r\n" + body),
        ({"kind": ""}, bytes),
    ],
)
def test_http_in_a_record_is_read_as_a_browser_reads_it(crawl, tmp_path, headers, pack):
    warc = Warc()
    warc.add("/", pack(b"<p><img src=a.png alt=Heron>"), **{"kind": "text/html"} | headers)
    warc.add("/a.png", pack(picture_bytes(0)), **headers)
    crawled = crawl(warc.save(tmp_path / "a.warc"))
    assert (crawled.pictures["a.png"].caption, crawled.skips) == ("Heron", {})
    assert crawled.pictures["a.png"].image == image_id(picture_bytes(0))


def test_a_page_that_cannot_be_unpacked_is_named(crawl, tmp_path):
    warc = Warc()
    warc.add_site()
    warc.add("/bad", picture_bytes(0)[9:], "text/html", **{"Content-Encoding": "br"})
    warc.add("/bomb", zstd.compress(bytes(60_000_000)), "text/html", **{"Content-Encoding": "zstd"})
    crawled = crawl(warc.save(tmp_path / "a.warc"))
    assert "cannot be decompressed" in crawled.reason("/bad")
    assert crawled.reason("/bomb").startswith("too large")


@pytest.mark.parametrize("packed", [False, True])
def test_every_capture_is_cited_where_it_lies_even_in_a_multi_wacz(crawl, tmp_path, packed):
    warc = Warc(packed)
    warc.revisit("/a.png", warc.add_site()["/a.png"], 2021)
    warc.add("/a.png", b"", year=2022, status="304 Not Modified")
    warc.add("/a.png", picture_bytes(1), year=2023)
    content = warc.content.getvalue()
    (tmp_path / "all.wacz").write_bytes(zipped(zipped(content), "one.wacz"))
    shown = [picture for _, picture in crawl(tmp_path / "all.wacz").shown]
    assert [(one.caption, [capture.time for capture in one.captures]) for one in shown] == [
        ("Кот", [f"{year}-01-01T00:00:00Z" for year in years]) for years in ([2020, 2021, 2022], [2023])
    ]
    for capture in (capture for picture in shown for capture in picture.captures):
        assert capture.archive == "all.wacz/one.wacz/archive/data.warc.gz"
        fields = next(ArchiveIterator(io.BytesIO(content[capture.offset :]))).rec_headers
        assert (fields["WARC-Record-ID"], fields["WARC-Date"]) == (f"<{capture.record_id}>", capture.time)
