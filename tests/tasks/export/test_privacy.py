import io

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import ExifTags, Image, ImageCms, PngImagePlugin

from picsense.tasks.export.metadata import without_private_metadata
from picsense.tasks.export.privacy import Redactor, public_address
from tests.samples import picture_bytes

KINDS = {"jpg": "JPEG", "png": "PNG", "webp": "WEBP", "gif": "GIF"}
XMP = b'<x:xmpmeta exif:GPSLatitude="48,51N" stRef:filePath="/home/alice/a.psd"/>'


def private_picture(suffix, **options):
    exif, text = Image.Exif(), PngImagePlugin.PngInfo()
    exif.update({ExifTags.Base.Orientation: 6, ExifTags.Base.Artist: "Ann", ExifTags.Base.Make: "alice"})
    exif.get_ifd(ExifTags.IFD.GPSInfo).update({1: "N", 2: (48.0, 51.0, 24.0)})
    text.add_itxt("XML:com.adobe.xmp", XMP.decode(), zip=True)
    text.add_text("Thumb::URI", "file:///home/alice/a.png")
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    private = {"exif": exif, "xmp": XMP, "pnginfo": text, "comment": b"/home/alice/a", "icc_profile": profile}
    return picture_bytes(1, KINDS[suffix], **private, **options)


@pytest.mark.parametrize(
    ("suffix", "options"), [*((suffix, {}) for suffix in KINDS), ("jpg", {"progressive": True})]
)
def test_private_metadata_goes_and_the_pixels_stay(suffix, options):
    content = private_picture(suffix, **options)
    cleaned = without_private_metadata(content + (content if suffix == "jpg" else b""), suffix)
    before, after = (Image.open(io.BytesIO(one)) for one in (content, cleaned))
    assert after.tobytes() == before.tobytes()
    assert b"alice" in content
    assert b"alice" not in cleaned
    assert "xmp" not in after.info
    assert after.info.get("icc_profile") == before.info.get("icc_profile")
    kept = {ExifTags.Base.Orientation: 6, ExifTags.Base.Artist: "Ann"}
    assert dict(after.getexif()) == ({} if suffix == "gif" else kept)
    assert without_private_metadata(cleaned, suffix) == cleaned


@pytest.mark.parametrize("suffix", KINDS)
def test_a_file_with_nothing_private_keeps_its_bytes(suffix):
    frames = {"save_all": True, "append_images": [Image.new("RGB", (160, 120))], "loop": 0}
    content = picture_bytes(1, KINDS[suffix], comment=b"A heron", **({} if suffix == "jpg" else frames))
    assert without_private_metadata(content, suffix) == content


@given(st.sampled_from(sorted(KINDS)), st.integers(13, 1500), st.binary(max_size=12))
def test_a_damaged_file_is_cleaned_without_failing(suffix, cut, tail):
    assert b"GPSLatitude" not in without_private_metadata(private_picture(suffix)[:cut] + tail, suffix)


@pytest.mark.parametrize(
    ("address", "public"),
    [
        ("https://ann:pw@a.org/b.jpg?token=abc&w=300", "https://a.org/b.jpg?w=300"),
        ("https://a.org/b.jpg?X-Amz-Date=1&X-Amz-Signature=2", "https://a.org/b.jpg"),
        ("https://a.org/b.jpg?sv=2020&se=2030&sig=x%3D", "https://a.org/b.jpg"),
        ("https://a.org/b.jpg?Expires=1&Key-Pair-Id=K&Policy=p", "https://a.org/b.jpg"),
        ("https://a.org/b.jpg?s=0123456789abcdef0123456789abcdef", "https://a.org/b.jpg"),
        ("https://a.org/p;jsessionid=A1?id=7#access_token=x", "https://a.org/p?id=7"),
        ("https://a.org/fit?url=https%3A%2F%2Fb.org%2Fc.jpg%3Ftoken%3Dx&q=7", "https://a.org/fit?q=7"),
        ("https://a.org/w?title=File:Jaguar_in_Brazil_2019_07&author=ann#top", None),
    ],
)
def test_an_address_loses_its_tokens_and_keeps_its_meaning(address, public):
    assert public_address(address) == (public or address)


def test_a_local_path_is_given_within_its_source(tmp_path):
    folder = tmp_path / "my photos"
    redactor = Redactor([str(folder), "https://a.org/"])
    assert redactor.address((folder / "cats" / "a b.jpg").as_uri()) == "cats/a b.jpg"
    assert redactor.address("file:///elsewhere/ann/c.jpg") == "c.jpg"
    assert redactor.value({"a": [f"in {folder}/cats/a.jpg", 7, "1/2"]}) == {"a": ["in cats/a.jpg", 7, "1/2"]}
