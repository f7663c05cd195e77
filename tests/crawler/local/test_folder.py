import json

import pytest
from PIL import ExifTags, Image, PngImagePlugin

from tests.samples import draw, picture_bytes, write_page

XMP = b"""<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:cc="http://creativecommons.org/ns#">
<dc:description><rdf:Alt><rdf:li>Un h\xc3\xa9ron</rdf:li></rdf:Alt></dc:description>
<cc:license rdf:resource="https://creativecommons.org/licenses/by-sa/4.0/"/></rdf:Description></rdf:RDF></x:xmpmeta>"""


def exif(**tags):
    written = Image.Exif()
    written.update({ExifTags.Base[name]: value for name, value in tags.items()})
    return written


def png_text(**fields):
    written = PngImagePlugin.PngInfo()
    for name, text in fields.items():
        written.add_text(name, text)
    return written


def test_names_are_text(crawl, tmp_path):
    draw(tmp_path / "Wading birds" / "greyHeron_2019-IMG_0042.jpg", 0)
    crawled = crawl(tmp_path)
    [name] = crawled.pictures
    assert (crawled.texts(name), crawled.texts(name, "title")) == (["grey Heron"], ["Wading birds"])


@pytest.mark.parametrize(
    ("name", "options", "caption", "license"),
    [
        ("a.jpg", {"xmp": XMP}, "Un héron", "CC BY-SA 4.0"),
        (
            "a.jpg",
            {"exif": exif(ImageDescription="Un héron".encode(), Copyright="CC0")},
            "Un héron",
            "CC0 1.0",
        ),
        ("a.jpg", {"exif": exif(XPTitle="Un héron\0".encode("utf-16-le"))}, "Un héron", None),
        ("a.jpg", {"exif": exif(ImageDescription="OLYMPUS DIGITAL CAMERA", Copyright="© Me")}, "", None),
        ("a.jpg", {"exif": exif(ImageDescription="Un héron".encode("latin-1"))}, "Un héron", None),
        ("a.jpg", {"exif": exif(ImageDescription="My digital camera")}, "My digital camera", None),
        ("a.jpg", {"xmp": b"<broken"}, "", None),
        ("a.png", {"pnginfo": png_text(Description="Un héron")}, "Un héron", None),
    ],
)
def test_embedded_captions_and_licences(crawl, tmp_path, name, options, caption, license):
    draw(tmp_path / name, 0, **options)
    picture = crawl(tmp_path).pictures[name]
    assert (picture.caption, picture.license) == (caption, license)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "Un héron\r\n".encode("utf-8-sig")),
        ("a.jpg.txt", "Un héron".encode("utf-16")),
        ("a.json", json.dumps({"caption": "Un héron", "width": 3}).encode()),
        ("a.jpg.xmp", XMP),
    ],
)
def test_sidecar_captions(crawl, tmp_path, name, content):
    draw(tmp_path / "a.jpg", 0)
    (tmp_path / name).write_bytes(content)
    assert crawl(tmp_path).pictures["a.jpg"].caption == "Un héron"


def test_takes_pictures_by_their_bytes_and_leaves_out_what_is_not_the_users(crawl, tmp_path):
    root = tmp_path / "root"
    for name in ("a.png", "._a.png", ".cache/b.png", "collection/c.png", "export/d.png", "../outside.png"):
        draw(root / name, name)
    (root / "download").write_bytes(picture_bytes(1))
    (root / "collection" / "picsense.json").write_text("{}")
    (root / "export" / "picsense-export.json").write_text("{}")
    (root / "link.png").symlink_to(tmp_path / "outside.png")
    crawled = crawl(root)
    assert crawled.pictures.keys() == {"a.png", "download"}
    assert crawled.reason("link.png").startswith("outside")


def test_a_saved_page_gives_its_pictures_their_text(crawl, server, tmp_path):
    root = tmp_path / "root"
    for name in ("trip_files/a.png", "media/b.png", "loose.png", "../secret.png"):
        draw(root / name, name)
    server.routes = {"/c.png": picture_bytes(2)}
    body = f"""<link rel=canonical href={server.address}/trip><img src=trip_files/a.png alt="A heron">
        <img src=/media/b.png><img src=/c.png><img src=../secret.png><img src=gone.png>"""
    write_page(root / "trip.html", body, "Our trip")
    crawled = crawl(root, allow_hosts=[server.address])
    assert sorted(one.url.rpartition("/")[2] for _, one in crawled.shown) == [
        "a.png",
        "b.png",
        "c.png",
        "loose.png",
    ]
    assert (crawled.texts("a.png"), crawled.texts("c.png", "title")) == (["A heron"], ["Our trip"])
    assert crawled.reason("gone.png").startswith("missing")


def test_a_limit_says_how_to_go_on(crawl, tmp_path):
    for number in range(3):
        draw(tmp_path / f"{number}.png", number)
    crawled = crawl(tmp_path, max_images=2)
    assert crawled.pictures.keys() == {"0.png", "1.png"}
    assert "--max-images" in crawled.outcome.notes[0]
    assert not crawl(tmp_path, max_images=3).outcome.notes
