import io
import struct

import imagecodecs
import numpy as np
import pytest
from PIL import Image

from picsense.crawler.formats import encoded
from picsense.crawler.local.files import File
from picsense.crawler.local.inner import raw_preview
from picsense.storage.pictures import image_id
from picsense.tasks.visual.decode import decode
from tests.samples import picture_bytes


def pdf(drawing, **pictures):
    """One page. PDFium finds the objects with no table of them."""
    streams = [(b"", drawing)] + [
        (b"/Subtype/Image/Width 160/Height 120/ColorSpace/DeviceRGB/BitsPerComponent 8" + more, content)
        for more, content in pictures.values()
    ]
    names = b"".join(b"/%s %d 0 R" % (name.encode(), number) for number, name in enumerate(pictures, 5))
    font = b"/Font<</F<</Subtype/Type1/BaseFont/Helvetica>>>>"
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"<</Type/Pages/Kids[3 0 R]/Count 1>>",
        b"<</Type/Page/MediaBox[0 0 600 800]/Contents 4 0 R/Resources<<%s/XObject<<%s>>>>>>" % (font, names),
        *(b"<<%s/Length %d>>stream\n%s\nendstream" % (head, len(body), body) for head, body in streams),
    ]
    numbered = (b"%d 0 obj\n%s\nendobj\n" % pair for pair in enumerate(objects, 1))
    return b"%PDF-1.4\n" + b"".join(numbered) + b"trailer<</Root 1 0 R>>\n%%EOF"


def dng(preview):
    """A camera held upright: a preview that lies on its side, and a 64 by 48 sensor."""

    def directory(start, tags):
        entries = [struct.pack("<HHII", tag, 4, 1, value) for tag, value in tags.items()]
        return struct.pack("<H", len(tags)) + b"".join(entries) + struct.pack("<I", start)

    sensor = np.full((48, 64), 9000, "<u2").tobytes()
    size = Image.open(io.BytesIO(preview)).size
    first = {
        254: 1,
        256: size[0],
        257: size[1],
        258: 8,
        259: 7,
        262: 6,
        273: 600 + len(sensor),
        274: 6,
        277: 3,
    }
    first |= {279: len(preview), 330: 300, 50706: 0x0401}
    second = {254: 0, 256: 64, 257: 48, 258: 16, 259: 1, 262: 34892, 273: 600, 277: 1, 279: len(sensor)}
    return (
        (b"II*\0\x08\0\0\0" + directory(0, first)).ljust(300, b"\0")
        + directory(0, second).ljust(300, b"\0")
        + sensor
        + preview
    )


def test_a_pdfs_pictures_come_with_the_text_beside_them(crawl, tmp_path):
    jpeg = picture_bytes(0, "JPEG")
    drawing = b"""q 160 0 0 120 50 600 cm /A Do Q q 160 0 0 120 350 600 cm /B Do Q BT /F 10 Tf
        50 730 Td (Wading birds live by lakes.) Tj 0 -145 Td (A grey heron) Tj 0 -12 Td (in reeds) Tj
        300 12 Td (Figure 2. A stork) Tj -300 -400 Td (Printed in Bergen) Tj ET"""
    (tmp_path / "birds.pdf").write_bytes(
        pdf(drawing, A=(b"/Filter/DCTDecode", jpeg), B=(b"", bytes(160 * 120 * 3)))
    )
    (tmp_path / "letter.pdf").write_bytes(pdf(b""))
    (tmp_path / "junk.pdf").write_text("junk")
    crawled = crawl(tmp_path)
    heron, stork = (crawled.pictures[name := f"birds.pdf#page=1&picture={number}"] for number in (1, 2))
    assert (heron.caption, heron.image, stork.caption) == (
        "A grey heron in reeds",
        image_id(jpeg),
        "Figure 2. A stork",
    )
    assert crawled.texts(name, "title") == ["birds"]
    assert "Printed in Bergen" in crawled.texts(name, "page")
    assert "no pictures" in crawled.reason("letter.pdf")
    assert "damaged" in crawled.reason("junk.pdf")


@pytest.mark.parametrize(
    ("matrix", "turn"),
    [
        (b"160 0 0 -120 50 600", Image.Transpose.FLIP_TOP_BOTTOM),
        (b"0 160 -120 0 300 300", Image.Transpose.ROTATE_90),
    ],
)
def test_a_pdfs_picture_comes_as_its_page_shows_it(crawl, tmp_path, matrix, turn):
    picture = Image.open(io.BytesIO(picture_bytes(0)))
    (tmp_path / "a.pdf").write_bytes(pdf(matrix + b" cm /A Do", A=(b"", picture.tobytes())))
    [(_, taken)] = crawl(tmp_path / "a.pdf").shown
    assert taken.image == image_id(encoded(picture.transpose(turn)))


def test_a_tiffs_pages_are_taken_but_not_its_reductions(crawl, tmp_path):
    first, second, small = (Image.new("RGB", (side, side), "red") for side in (40, 50, 10))
    small.encoderinfo = {"tiffinfo": {254: 1}}
    first.save(tmp_path / "scan.tif", save_all=True, append_images=[small, second])
    assert [one.path for _, one in crawl(tmp_path).shown] == ["scan.tif", "scan.tif#page=3"]


@pytest.mark.parametrize(("preview", "size"), [((800, 600), (600, 800)), ((160, 120), (48, 64))])
def test_a_raw_file_gives_its_preview_upright_or_is_developed(tmp_path, preview, size):
    (tmp_path / "a.dng").write_bytes(dng(picture_bytes(0, "JPEG", preview)))
    content, _ = raw_preview(File.on_disk(str(tmp_path / "a.dng"), "a.dng"))
    assert decode(content).size == size


def test_jpeg_xl_is_taken_and_what_is_not_has_a_line(crawl, tmp_path):
    (tmp_path / "download").write_bytes(imagecodecs.jpegxl_encode(np.zeros((8, 8, 3), np.uint8)))
    for name in ("a.NEF", "b.mp4", "c.7z", "d.csv", "e.txt", "Thumbs.db", ".DS_Store"):
        (tmp_path / name).write_text("junk")
    for name in ("#recycle", "System Volume Information", "@Recycle", ".Trash-1000"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "a.png").write_bytes(picture_bytes(0))
    crawled = crawl(tmp_path)
    assert crawled.pictures.keys() == {"download"}
    assert len(crawled.skips) == 9
