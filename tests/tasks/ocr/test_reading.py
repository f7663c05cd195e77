import io

import pytest
from PIL import Image, ImageDraw

from picsense.storage import picture_words
from picsense.storage.draft import open_draft
from picsense.tasks.models.embedding import EMBED_PICTURES
from picsense.tasks.ocr.paddle import read_text
from picsense.tasks.ocr.stage import OCR
from tests.samples import store_pictures


def notice(*lines, size=(320, 160)):
    picture = Image.new("RGB", size, "ivory")
    ImageDraw.Draw(picture).text((20, 40), "\n".join(lines), "black", font_size=28, spacing=16)
    return picture


@pytest.mark.parametrize("degrees", [0, 20, -20, 90, -90])
def test_a_line_is_read_at_any_slant(degrees):
    assert (
        read_text(notice("Ferry at 10:45").rotate(degrees, expand=True, fillcolor="ivory"), 320)
        == "Ferry at 10:45"
    )


def test_lines_come_from_the_top_and_no_more_than_the_limit_is_read():
    picture = notice("North gate", "closed on Sundays")
    assert read_text(picture, 320) == "North gate\nclosed on Sundays"
    assert len(read_text(picture, 320, most_length=1).splitlines()) == 1


@pytest.mark.parametrize("size", [(1, 1), (3000, 1), (2, 900)])
def test_a_picture_of_any_shape_may_have_no_text(size):
    assert read_text(notice(size=size), 320) == ""


@pytest.mark.data
def test_only_pictures_that_seem_to_hold_text_are_read(data, tmp_path):
    paths = sorted((data / "corel1k" / "images").iterdir())[:5]
    signed = Image.open(paths.pop())
    ImageDraw.Draw(signed).text(
        (20, 150), "Lake Orvanne", "yellow", font_size=18, stroke_width=1, stroke_fill="black"
    )
    signed.save(content := io.BytesIO(), "JPEG")
    with open_draft(tmp_path, "test", {}) as draft:
        images = store_pictures(draft, [content.getvalue(), *(path.read_bytes() for path in paths)])
        counts = [stage.run(stage.pending(draft)) for stage in (EMBED_PICTURES, OCR)]
        assert picture_words.texts(draft.db, "ocr", images)[images[0]] == "Lake Orvanne"
        assert counts[1]["pictures read"] <= 2
        assert picture_words.lacking(draft.db, "ocr") == []
