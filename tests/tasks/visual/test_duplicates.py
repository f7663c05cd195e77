import io
import json

import numpy as np
import pytest
from hypothesis import given, settings, strategies
from PIL import Image, ImageDraw, ImageEnhance, ImageFilter, ImageOps

from picsense import UsageError
from picsense.cli.main import main
from picsense.storage.draft import open_draft
from picsense.storage.provenance import revise
from picsense.tasks.models.embedding import EMBED_PICTURES
from picsense.tasks.visual.duplicates import DUPLICATES
from picsense.tasks.visual.sketch import fingerprint, reoriented
from tests.samples import store_pictures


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
    "left": lambda picture: picture.rotate(90, expand=True),
    "right": lambda picture: picture.rotate(-90, expand=True).reduce(2),
    "inverted": lambda picture: picture.rotate(180),
    "flipped": ImageOps.flip,
    "transposed": lambda picture: picture.transpose(Image.Transpose.TRANSPOSE),
}


def encoded(picture, kind="JPEG", **options):
    picture.save(content := io.BytesIO(), kind, **options)
    return content.getvalue()


def worn(picture, quality):
    return Image.open(io.BytesIO(encoded(picture, quality=quality)))


class Pictures:
    """A draft with nothing but named pictures, and the two stages that find their copies."""

    def __init__(self, draft):
        self.draft, self.names, self.counts = draft, {}, {}
        draft.set_setting("features", "paper")

    def add(self, contents):
        images = store_pictures(self.draft, contents.values())
        self.names |= dict(zip(images, contents, strict=True))
        return self.families()

    def drop(self, name):
        (image,) = (image for image, own in self.names.items() if own == name)
        self.draft.db.execute("DELETE FROM kept WHERE image = ?", [image])
        return self.families()

    def families(self):
        revise(self.draft, "kept")
        for stage in (EMBED_PICTURES, DUPLICATES):
            self.counts = stage.run(stage.pending(self.draft))
        found = self.draft.db.sql("SELECT image, best FROM duplicates").fetchall()
        return {self.names[image]: self.names[best] for image, best in found}


@pytest.fixture
def pictures(tmp_path):
    with open_draft(tmp_path, "test", {}) as draft:
        yield Pictures(draft)


@settings(derandomize=True, max_examples=20, deadline=None)
@given(strategies.integers(0, 10**6))
def test_a_fingerprint_gives_those_of_every_orientation(seed):
    sketch = np.random.default_rng(seed).integers(256, size=(16, 16), dtype=np.uint8)
    turned = {fingerprint(np.rot90(side, turns)) for side in (sketch, sketch.T) for turns in range(4)}
    assert set(reoriented(np.array([fingerprint(sketch)])).ravel()) == turned


def test_copies_join_their_best_and_lookalikes_stay_apart(pictures):
    originals = {name: photo(seed) for seed, name in enumerate(EDITS)}
    lookalikes = {unit: dialog(f"Unit: {unit}") for unit in ("metres", "pixels")}
    lookalikes |= {f"blank{level}": Image.new("L", (99, 99), level) for level in (254, 255)}
    arrow = Image.fromarray(np.tri(48, dtype=np.uint8) * 200)
    lookalikes |= {"arrow": arrow, "opposite arrow": arrow.rotate(180)}
    assert pictures.add({name: encoded(one, "PNG") for name, one in (originals | lookalikes).items()}) == {}

    del originals["cropped"]  # a crop of blotches has no subject to be known by
    twins = {f"{name}-twin": encoded(EDITS[name](one), quality=50) for name, one in originals.items()}
    assert pictures.add(twins) == {f"{name}-twin": name for name in originals}

    pictures.draft.set_setting("strictness", "strict")
    assert set(pictures.families().values()) == {"recompressed", "halved", "bordered"}


def test_a_loose_setting_joins_a_filtered_photo_but_no_two_screenshots(pictures):
    tinted = Image.blend(photo(0), Image.new("RGB", (320, 240), "orange"), 0.2)
    found = {"photo": photo(0), "tinted": tinted, "metres": dialog("metres"), "pixels": dialog("pixels")}
    assert pictures.add({name: encoded(one, "PNG") for name, one in found.items()}) == {}
    pictures.draft.set_setting("strictness", "loose")
    assert [set(pair) for pair in pictures.families().items()] == [{"photo", "tinted"}]


def test_only_the_families_that_change_are_formed_again(pictures):
    sizes = {f"{seed}-{side}": photo(seed).resize((side, side)) for seed in (0, 1) for side in (200, 250)}
    pictures.add({name: encoded(one) for name, one in sizes.items()})
    larger = {"0-300": encoded(photo(0).resize((300, 300)))}
    assert pictures.add(larger) == {"0-200": "0-300", "0-250": "0-300", "1-200": "1-250"}
    assert pictures.counts == {"pictures": 1, "copies": 2}
    assert pictures.drop("0-300") == {"0-200": "0-250", "1-200": "1-250"}
    assert pictures.drop("1-250") == {"0-200": "0-250"}


WORSE = {
    "blocky": lambda picture: worn(picture, 12),
    "worn": lambda picture: worn(picture, 55),
    "blocky and turned": lambda picture: worn(picture, 20).rotate(180),
    "blurred": lambda picture: picture.filter(ImageFilter.GaussianBlur(0.8)),
    "brightened": EDITS["brightened"],
    "darkened": lambda picture: ImageEnhance.Brightness(picture).enhance(0.8),
    "watermarked": watermarked,
    "unchanged": lambda picture: picture,
}


@pytest.mark.data
@pytest.mark.parametrize("saving", [{"kind": "PNG"}, {"quality": 98}], ids=["PNG", "JPEG"])
def test_a_worse_copy_in_a_larger_file_does_not_displace_the_original(pictures, data, saving):
    contents = {}
    for name, path in zip(WORSE, sorted((data / "pascal-sentences" / "images").iterdir()), strict=False):
        contents |= {
            name: path.read_bytes(),
            f"{name}-twin": encoded(WORSE[name](Image.open(path)), **saving),
        }
    assert pictures.add(contents) == {f"{name}-twin": name for name in WORSE}


@pytest.mark.data
def test_neither_a_webp_nor_a_turned_copy_displaces_a_jpeg(pictures, data):
    paths = sorted((data / "pascal-sentences" / "images").iterdir())
    contents = {"a": paths[1].read_bytes(), "b": paths[2].read_bytes()}  # b's height is no multiple of 8
    first, second = (Image.open(io.BytesIO(content)) for content in contents.values())
    contents |= {
        "webp": encoded(first, "WEBP"),
        "turned": encoded(second.rotate(-90, expand=True), quality=92),
    }
    assert pictures.add(contents) == {"webp": "a", "turned": "b"}


@pytest.mark.data
def test_edited_copies_of_real_photos_are_found(pictures, data):
    pictures.draft.set_setting("features", "neural")
    contents, edits = {}, list(EDITS.values())
    for number, path in enumerate(sorted((data / "pascal-sentences" / "images").iterdir())[: 2 * len(edits)]):
        twin = encoded(edits[number % len(edits)](Image.open(path)), quality=45)
        contents |= {f"{number}": path.read_bytes(), f"{number}-twin": twin}
    found = pictures.add(contents)
    assert len(found) >= 2 * len(edits) - 1
    assert all(copy.partition("-")[0] == best.partition("-")[0] for copy, best in found.items())


def test_families_are_listed_and_a_split_lasts_until_it_is_undone(build, tmp_path, capsys):
    (folder := tmp_path / "in").mkdir()
    for name, side in {"large": 300, "same": 300, "medium": 250, "small": 200}.items():
        photo(0).resize((side, side)).save(folder / f"{name}.jpg")
    photo(1).save(folder / "alone.jpg")
    collection = build(tmp_path / "c", folder, features="paper")

    def listed(*options):
        assert main(["duplicates", "-c", str(collection.folder), "--json", *options]) == 0
        families = json.loads(capsys.readouterr().out)
        return [sorted(file["path"].removesuffix(".jpg") for file in family["files"]) for family in families]

    assert listed() == [["large", "medium", "same", "small"]]
    (family,) = collection.duplicates()
    assert (family.files[0].id, family.files[0].width) == (family.id, 300)
    assert sorted(listed("--split", family.id)) == [["large", "same"], ["medium", "small"]]
    with pytest.raises(UsageError, match="no other near-duplicate"):
        collection.split_family(family.id)
    collection.undo()
    assert listed() == [["large", "medium", "same", "small"]]
