import random
import re
import urllib.request

import pytest
from PIL import Image

from picsense.demo.scenes import draw_scene
from picsense.demo.site import QUERIES, draw_site, serving


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    draw_site(folder)
    return folder


def test_every_link_and_picture_exists(site):
    linked = {
        target
        for page in site.glob("*.html")
        for target in re.findall(r'(?:href|src)="(?!https:)(.+?)"', page.read_text("utf-8"))
    }
    assert linked == {path.relative_to(site).as_posix() for path in site.rglob("*.*")}
    assert len(linked) > 300


@pytest.mark.parametrize("query", QUERIES)
def test_each_query_has_several_articles(site, query):
    counts = [page.read_text("utf-8").lower().count(query) for page in site.glob("*.html")]
    assert sum(count >= 10 for count in counts) >= 4


def test_no_two_files_are_the_same(site):
    pictures = [path.read_bytes() for path in site.glob("pictures/*")]
    assert len(set(pictures)) == len(pictures)


def test_a_scene_depends_on_its_seed_alone():
    first, again, other = (draw_scene("cat.night", (120, 90), random.Random(seed)) for seed in (1, 1, 2))
    assert first.tobytes() == again.tobytes() != other.tobytes()


def test_serves_on_loopback(site):
    with serving(site) as address, urllib.request.urlopen(address + "logo.png") as response:
        assert address.startswith("http://127.0.0.1:")
        assert Image.open(response).size == (128, 128)
