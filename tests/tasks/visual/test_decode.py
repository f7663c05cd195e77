import io
from base64 import b64decode, b64encode

import imagecodecs
import numpy as np
import pytest
from PIL import ExifTags, Image, ImageDraw, PngImagePlugin

from picsense.tasks.visual.decode import UndecodableError, decode
from tests.samples import picture_bytes

SVG = '<svg xmlns="http://www.w3.org/2000/svg" width="40" height="20">{}</svg>'


def saved(picture, kind, **options):
    picture.save(content := io.BytesIO(), kind, **options)
    return content.getvalue()


def middle(content):
    thumbnail = decode(content).thumbnail
    return thumbnail.getpixel((thumbnail.width // 2, thumbnail.height // 2))


@pytest.mark.parametrize(
    ("mode", "kind", "options"),
    [
        ("RGBA", "PNG", {}),
        ("LA", "PNG", {}),
        ("RGBA", "WEBP", {}),
        ("P", "GIF", {"transparency": 0}),
        ("RGB", "PNG", {"transparency": (0, 0, 0)}),
    ],
)
def test_transparency_is_laid_on_white(mode, kind, options):
    assert middle(saved(Image.new(mode, (400, 400)), kind, **options)) == (255, 255, 255)


@pytest.mark.parametrize(
    ("mode", "kind"),
    [("CMYK", "JPEG"), ("P", "PNG"), *(("RGB", kind) for kind in ("TIFF", "BMP", "WEBP", "AVIF", "HEIF"))],
)
def test_each_format_keeps_its_colours(mode, kind):
    assert middle(saved(Image.new("RGB", (64, 64), (204, 51, 0)).convert(mode), kind)) == pytest.approx(
        (204, 51, 0), abs=6
    )


def test_sixteen_bits_are_scaled_and_an_animation_gives_its_first_frame():
    assert middle(saved(Image.new("I;16", (9, 9), 0x8000), "PNG")) == pytest.approx((128, 128, 128), abs=1)
    red, blue = (Image.new("RGB", (9, 9), colour) for colour in ("red", "blue"))
    assert middle(saved(red, "GIF", save_all=True, append_images=[blue])) == (255, 0, 0)


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "AVIF", "TIFF"])
def test_a_turned_picture_comes_upright(kind):
    picture, exif = Image.new("RGB", (80, 40), "white"), Image.Exif()
    picture.paste("black", (0, 0, 40, 40))
    exif[ExifTags.Base.Orientation] = 6
    decoded = decode(saved(picture, kind, exif=exif))
    assert decoded.size == decoded.thumbnail.size == (40, 80)
    assert decoded.thumbnail.getpixel((20, 10))[0] < 30


def test_svg_text_is_drawn_in_a_font_that_the_machine_lacks():
    text = '<text y="18" font-size="20" font-family="No Such Font">Hi</text>'
    assert decode(SVG.format(text).encode()).thumbnail.convert("L").getextrema() == (0, 255)


def test_svg_is_drawn_with_no_outside_reference(tmp_path):
    Image.new("RGB", (9, 9), "red").save(tmp_path / "secret.png")
    assert middle(SVG.format('<rect width="40" height="20" fill="blue"/>').encode()) == (0, 0, 255)
    assert middle(SVG.format(f'<image href="{tmp_path}/secret.png" width="40" height="20"/>').encode()) == (
        255,
        255,
        255,
    )


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda: picture_bytes(0, "JPEG")[:900], "damaged"),
        (lambda: picture_bytes(0)[:300], "damaged"),
        (lambda: b"<html><p>Not found", "not a picture"),
        (lambda: saved(Image.new("1", (12_001, 10_000)), "PNG"), "megapixels"),
    ],
)
def test_a_bad_file_gives_its_reason(make, reason):
    with pytest.raises(UndecodableError, match=reason):
        decode(make())


@pytest.mark.parametrize("options", [{}, {"progressive": True}, {"restart_marker_rows": 1}])
def test_a_jpeg_needs_all_its_pixels_but_no_end_marker(options):
    whole = picture_bytes(0, "JPEG", **options)
    for trailer in (b"", b"\0\0Panorama\xff\xd8\xff\xc0\0\0" + bytes(range(256))):
        assert decode(whole[:-2] + trailer).thumbnail == decode(whole).thumbnail
    with pytest.raises(UndecodableError, match="damaged"):
        decode(whole[: len(whole) * 2 // 3])


def test_a_pngs_spare_chunks_may_be_huge_or_damaged():
    (notes := PngImagePlugin.PngInfo()).add_text("Title", "heron " * 400_000, zip=True)
    noted = picture_bytes(0, pnginfo=notes)
    assert middle(noted) == middle(noted.replace(b"Title", b"Tilte")) == middle(picture_bytes(0))


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")  # pytest resets our own filter
def test_a_phones_200_megapixels():
    assert decode(saved(Image.new("L", (16_320, 12_240)), "JPEG")).size == (16_320, 12_240)


@pytest.mark.parametrize(("kind", "bands"), [(np.uint8, 3), (np.uint16, 4), (np.uint8, 1)])
def test_jpeg_xl(kind, bands):
    samples = np.full((20, 40, bands), np.iinfo(kind).max, kind)
    samples[..., 0] //= 5
    wanted = (51, 255, 255) if bands > 1 else (51, 51, 51)
    assert middle(imagecodecs.jpegxl_encode(samples, planar=False)) == pytest.approx(wanted, abs=2)


def test_jpeg_xl_is_turned_once():
    (exif := Image.Exif())[ExifTags.Base.Orientation] = 6
    assert decode(imagecodecs.jpegxl_encode_jpeg(picture_bytes(0, "JPEG", exif=exif))).size == (120, 160)


@pytest.mark.parametrize(("outline", "is_on_white"), [("white", False), ("black", True)])
def test_a_white_drawing_stays_visible(outline, is_on_white):
    ImageDraw.Draw(drawing := Image.new("RGBA", (40, 20))).ellipse((10, 2, 30, 18), "white", outline)
    shape = f'<ellipse cx="20" cy="10" rx="10" ry="8" fill="white" stroke="{outline}"/>'
    for content in (saved(drawing, "PNG"), SVG.format(shape).encode()):
        assert middle(content) == (255, 255, 255)
        assert (decode(content).thumbnail.getpixel((0, 0)) == (255, 255, 255)) == is_on_white


DRAW = """async ([address, side]) => {
    const image = Object.assign(new Image(), { src: address });
    await image.decode();
    const [width, height] = side ?? [image.naturalWidth, image.naturalHeight];
    const pen = Object.assign(document.createElement("canvas"), { width, height }).getContext("2d");
    pen.fillStyle = "white";
    pen.fillRect(0, 0, width, height);
    pen.drawImage(image, 0, 0, width, height);
    return pen.canvas.toDataURL().split(",")[1];
}"""


@pytest.mark.data
@pytest.mark.browser
def test_every_sample_format_decodes_to_what_chromium_shows(data, browser):
    page, differences = browser.new_page(), {}
    for path in sorted(
        path for path in (data / "formats").rglob("*.*") if not path.suffix.startswith(".tif")
    ):
        ours = decode(path.read_bytes(), 64).thumbnail
        kind = "svg+xml" if path.suffix == ".svg" else "png"
        side = [4 * length for length in ours.size] if path.suffix == ".svg" or max(ours.size) == 64 else None
        drawn = page.evaluate(
            DRAW, [f"data:image/{kind};base64,{b64encode(path.read_bytes()).decode()}", side]
        )
        shown = Image.open(io.BytesIO(b64decode(drawn))).convert("RGB").resize(ours.size)
        differences[path.name] = np.abs(np.asarray(ours, float) - shown).mean()
    del differences["hopper_orientation_6.webp"]  # Chromium leaves a WebP on its side
    del differences["gbp_1_pound.svg"]  # each side draws its text in another font
    assert len(differences) > 200
    assert {
        name: round(difference)
        for name, difference in differences.items()
        if difference > (12 if ".svg" in name else 6)
    } == {}
