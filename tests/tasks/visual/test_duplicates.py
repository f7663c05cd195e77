import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageEnhance, ImageOps

from tests.samples import names


def photo(seed):
    """Blotches at several scales."""
    chance = np.random.default_rng(seed)
    layers = [
        Image.fromarray(chance.integers(256, size=(side, side, 3), dtype=np.uint8)).resize((320, 240))
        for side in (4, 9, 30)
    ]
    return Image.blend(Image.blend(layers[0], layers[1], 0.4), layers[2], 0.2)


def dialog(text):
    picture = Image.new("RGB", (320, 240), "#eee")
    pen = ImageDraw.Draw(picture)
    pen.rectangle((0, 0, 320, 30), "navy")
    for row, line in enumerate(["Width: 640", "Height: 480", text]):
        pen.text((30, 60 + 50 * row), line, "black", font_size=16)
    return picture


def watermarked(picture):
    ImageDraw.Draw(picture).text((8, picture.height - 28), "example.org", "white", font_size=20)
    return picture


EDITS = {
    "recompressed": lambda picture: picture,
    "halved": lambda picture: picture.reduce(2),
    "brightened": lambda picture: ImageEnhance.Brightness(picture).enhance(1.25),
    "grey": ImageOps.grayscale,
    "mirrored": ImageOps.mirror,
    "cropped": lambda picture: picture.crop((picture.width // 8, picture.height // 8, *picture.size)),
    "bordered": lambda picture: ImageOps.expand(picture, picture.width // 16, "white"),
    "watermarked": watermarked,
}


def families(collection):
    images = collection.images()
    name_of = dict(zip((image.id for image in images), names(collection), strict=True))
    return {name_of[image.id]: name_of[image.duplicate_of] for image in images if image.duplicate_of}


def test_copies_join_their_best_and_lookalikes_stay_apart(build, tmp_path):
    folder = tmp_path / "in"
    folder.mkdir()
    for seed, name in enumerate(EDITS):
        photo(seed).save(folder / f"{name}.jpg", quality=92)
    for name, picture in {"metres": dialog("Unit: metres"), "pixels": dialog("Unit: pixels")}.items():
        picture.save(folder / f"{name}.png")
    for level in (254, 255):
        Image.new("L", (99, 99), level).save(folder / f"blank{level}.png")
    collection = build(tmp_path / "c", folder)
    assert families(collection) == {}

    edits = EDITS.keys() - {"cropped"}  # a crop of blotches has no subject to be known by
    for name in edits:
        EDITS[name](photo(list(EDITS).index(name))).save(folder / f"{name}-twin.jpg", quality=50)
    collection.run()
    assert families(collection) == {f"{name}-twin": name for name in edits}
    assert names(collection, collection.search("halved twin").images) == ["halved"]


@pytest.mark.data
def test_edited_copies_of_real_photos_are_found(build, data, tmp_path):
    (tmp_path / "in").mkdir()
    edits = list(EDITS.values())
    for number, path in enumerate(sorted((data / "pascal-sentences" / "images").iterdir())[:64]):
        (tmp_path / "in" / f"{number}.jpg").write_bytes(path.read_bytes())
        edits[number % len(edits)](Image.open(path)).save(tmp_path / "in" / f"{number}-twin.jpg", quality=45)
    found = families(build(tmp_path / "c", tmp_path / "in"))
    assert len(found) >= 61
    assert all(copy.partition("-")[0] == best.partition("-")[0] for copy, best in found.items())
