import json
import struct
import unicodedata

import pytest
from PIL import ExifTags, Image

from tests.samples import draw, picture_bytes

LONG = "A very long name that Takeout has to cut somewhere.jpg"
LIGHTROOM = """<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:xmp="http://ns.adobe.com/xap/1.0/"
 xmlns:ps="http://ns.adobe.com/photoshop/1.0/" xmlns:mm="http://ns.adobe.com/xap/1.0/mm/"
 xmp:CreateDate="2020-01-01T00:00:00" ps:DateCreated="2011-05-06T23:08:09.25-07:00">
<dc:description><rdf:Alt><rdf:li xml:lang="x-default">OLYMPUS DIGITAL CAMERA</rdf:li></rdf:Alt></dc:description>
<dc:title><rdf:Alt><rdf:li xml:lang="de">Reiher</rdf:li><rdf:li xml:lang="x-default">Heron</rdf:li></rdf:Alt></dc:title>
<dc:subject><rdf:Bag><rdf:li>bird</rdf:li><rdf:li>lake</rdf:li></rdf:Bag></dc:subject>
<mm:Pantry><rdf:Bag><rdf:li><rdf:Description dc:title="Another file"/></rdf:li></rdf:Bag></mm:Pantry>
</rdf:Description></rdf:RDF></x:xmpmeta>"""


def exif(**tags):
    written = Image.Exif()
    for name, value in tags.items():
        (written.get_ifd(ExifTags.IFD.Exif) if name[8:] and "Date" in name else written)[
            ExifTags.Base[name]
        ] = value
    return written


@pytest.mark.parametrize(
    ("picture", "sidecar"),
    [
        ("IMG_2.jpg", "IMG_2.jpg.json"),
        ("IMG_2.JPG", "IMG_2.JPG.supplemental-metadata.json"),
        ("IMG_2(1).jpg", "IMG_2.jpg.supplemental-metadata(1).json"),
        ("IMG_2-edited.jpg", "IMG_2.jpg.json"),
        ("PXL_20230506_070809123.MP.jpg", "PXL_20230506_070809123.MP.jpg.supplemental-met.json"),
        (LONG, f"{LONG[:46]}.json"),
    ],
)
def test_google_takeout(crawl, tmp_path, picture, sidecar):
    draw(tmp_path / picture, 0, (8, 8))
    fields = {"title": picture, "photoTakenTime": {"timestamp": "1304665689"}, "people": [{"name": "Zoë"}]}
    (tmp_path / sidecar).write_text(
        json.dumps(fields | {"description": "A walk", "geoData": {"latitude": 1}})
    )
    [(document, taken)] = crawl(tmp_path).shown
    assert (document.paragraphs[:2], document.date, taken.columns) == (
        ["A walk", "Zoë"],
        "2011-05-06T07:08:09",
        None,
    )


def test_takeouts_file_is_known_by_its_name_too(crawl, tmp_path):
    draw(tmp_path / "a.jpg", 0, (8, 8))
    (tmp_path / "a.jpg.supplemental-metadata.json").write_text('{"title": "a.jpg", "description": "A walk"}')
    assert crawl(tmp_path).pictures["a.jpg"].caption == "A walk"


def test_gallery_dl(crawl, tmp_path):
    draw(tmp_path / "1.jpg", 0, (8, 8))
    fields = {
        "category": "flickr",
        "subcategory": "user",
        "extension": "jpg",
        "label": "Original",
        "license": "4",
    }
    fields |= {
        "description": "<p>Salt &amp; sea</p>",
        "tags": ["coast", "wave"],
        "date": "2011-05-06 07:08:09",
    }
    fields |= {"owner": {"nsid": "1@N0", "realname": "", "username": "zoe"}, "license_name": "CC BY 2.0"}
    (tmp_path / "1.jpg.json").write_text(json.dumps(fields))
    [(document, taken)] = crawl(tmp_path).shown
    assert (document.paragraphs, document.date) == (["Salt & sea", "coast, wave"], "2011-05-06T07:08:09")
    assert (taken.author, taken.license, taken.class_label) == ("zoe", "CC BY 2.0", None)


def test_lightroom(crawl, tmp_path):
    draw(tmp_path / "DSC_1.JPG", 0, (8, 8))
    (tmp_path / "DSC_1.XMP").write_text(LIGHTROOM)
    [document] = crawl(tmp_path).documents
    assert (document.paragraphs, document.date) == (["Heron", "bird, lake"], "2011-05-06T23:08:09")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.txt", "Café".encode("cp1252"), "not UTF-8"),
        ("a.txt", "Cafe".encode("utf-16-le"), "not UTF-8"),
        ("a.txt", b"0 0.512 0.488 0.25 0.31\r\n12 0.5 0.5 1 1e-3\r\n", "boxes"),
        ("a.json", b'{"caption": "cut', "not a JSON object"),
        ("a.xmp", b"<cut", "not well-formed"),
        ("a.txt", b"a " * 600_000, "over 1 MB"),
    ],
    ids=range(6),
)
def test_a_sidecar_that_cannot_be_read_is_named(crawl, tmp_path, name, content, cause):
    draw(tmp_path / "a.jpg", 0, (8, 8))
    (tmp_path / name).write_bytes(content)
    crawled = crawl(tmp_path)
    assert crawled.pictures["a.jpg"].caption == ""
    assert cause in crawled.reason(name)


def test_what_a_camera_wrote_is_no_caption(crawl, tmp_path):
    filler = [
        "_cuva",
        "oznor",
        "HELLOMOTO",
        "Digital Camera",
        "<Samsung D70>",
        "Exif_JPEG_420",
        "Acme Z9",
        "IMG_0042",
    ]
    meant = ["Raw fish", "Hdr lake", "Dave", "An old digital camera", "Kitchen"]
    for number, text in enumerate(filler + meant):
        draw(
            tmp_path / f"{number:02}.jpg",
            0,
            (8, 8),
            exif=exif(ImageDescription=text, Make="ACME", Model="Z9"),
        )
    assert [one.caption for _, one in crawl(tmp_path).shown] == [""] * len(filler) + meant


@pytest.mark.parametrize(
    ("tags", "date"),
    [
        (
            {"DateTimeOriginal": "0000:00:00 00:00:00", "DateTimeDigitized": "2011:05:06 07:08:09"},
            "2011-05-06",
        ),
        ({"DateTimeOriginal": "2011-05-06 07:08", "DateTimeDigitized": "2020:01:01 00:00:00"}, "2011-05-06"),
        ({"DateTime": "2011:05:06 07:08:09", "Make": "Acme"}, "2011-05-06"),
        ({"DateTime": "2011:05:06 07:08:09"}, ""),
    ],
)
def test_dates(crawl, tmp_path, tags, date):
    draw(tmp_path / "a.jpg", 0, (8, 8), exif=exif(**tags))
    assert (crawl(tmp_path).documents[0].date or "")[:10] == date


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_iptc_that_does_not_name_its_encoding(crawl, tmp_path, encoding):
    fields = {120: "Fähre".encode(encoding), 55: b"20110506"}
    records = b"".join(struct.pack(">BBBH", 28, 2, key, len(text)) + text for key, text in fields.items())
    block = b"Photoshop 3.0\x008BIM\x04\x04\0\0" + struct.pack(">I", len(records)) + records + b"\0"
    jpeg = picture_bytes(0, "JPEG")
    (tmp_path / "a.jpg").write_bytes(jpeg[:2] + struct.pack(">HH", 0xFFED, len(block) + 2) + block + jpeg[2:])
    [document] = crawl(tmp_path).documents
    assert (document.paragraphs, document.date) == (["Fähre"], "2011-05-06T00:00:00")


@pytest.mark.parametrize("word", ["Dänemark", "パンダ", "한국", "हाथी"])
def test_a_name_from_a_mac_is_one_word(crawl, tmp_path, word):
    draw(tmp_path / (name := unicodedata.normalize("NFD", word)) / f"{name}.png", 0, (8, 8))
    assert crawl(tmp_path).documents[0].paragraphs == [word, word]
