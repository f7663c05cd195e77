import base64
import csv
import re
import tracemalloc
from urllib.parse import unquote, urljoin

import lxml.html
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scrapy.http import HtmlResponse

from picsense.crawler.pages.markup import PageRefused
from picsense.crawler.pages.parse import parse_page
from picsense.crawler.pages.srcset import parse_srcset
from picsense.storage.pictures import PictureFiles
from tests.samples import picture_bytes

SITE = "http://example.org"
DOT = "data:image/gif;base64,R0lGODlhAQABAAAAACw="


@pytest.fixture(scope="module")
def parse(tmp_path_factory):
    files = PictureFiles(tmp_path_factory.mktemp("files"))

    def parse(html, url=f"{SITE}/a/page.html"):
        options = {"encoding": "utf-8"} if isinstance(html, str) else {}
        return parse_page(HtmlResponse(url, body=html, **options), files).document

    return parse


def block(document, name):
    return [document.paragraphs[at] for at in document.appearances[0].blocks[name]]


@pytest.mark.parametrize(
    ("html", "found"),
    [
        (f'<img src="{DOT}" data-src="/real.jpg">', "/real.jpg"),
        ('<img src="/blur.jpg" data-lazy-src="/real.jpg">', "/real.jpg"),
        ('<img src="/blank.gif" data-original="/real.jpg">', "/real.jpg"),
        ('<img src="/tiny.jpg" data-srcset="/s.jpg 300w, /real.jpg 1400w">', "/real.jpg"),
        ('<img src="/blur.jpg"><noscript><img src="/real.jpg"></noscript>', "/real.jpg"),
        ('<img data-src="/real.jpg"><noscript><img src="/real.jpg"></noscript>', "/real.jpg"),
        ('<img srcset="/w_1,h_2/s.jpg 100w, /w_9,h_9/real.jpg 900w">', "/w_9,h_9/real.jpg"),
        ('<img srcset="/s.jpg, /real.jpg 2x">', "/real.jpg"),
        ('<picture><source srcset="/real.webp 1300w"><img src="/s.jpg"></picture>', "/real.webp"),
        ('<meta property="og:image" content="/real.jpg">', "/real.jpg"),
        ('<meta name="twitter:image" content="/real.jpg"><img src="/real.jpg">', "/real.jpg"),
        ('<script type="application/ld+json">{"image": ["/real.jpg"]}</script>', "/real.jpg"),
        ("<div style=\"background: red url('/real.jpg')\"></div>", "/real.jpg"),
        ("<style>.hero {background-image: url(/real.jpg)}</style><p class=hero>", "/real.jpg"),
        ('<a href="/real.jpg"><img src="/thumb.jpg"></a>', "/real.jpg"),
        ('<a href="/wiki/File:Real.jpg"><img src="/real.jpg"></a>', "/real.jpg"),
        ('<base href="/b/"><img src="real.jpg#part">', "/b/real.jpg"),
        ('<img src="//example.org/real.jpg">', "/real.jpg"),
        ('<img src=" ../my café.jpg ">', "/my%20caf%C3%A9.jpg"),
    ],
)
def test_finds_the_real_picture_once(parse, html, found):
    assert [appearance.url for appearance in parse(html).appearances] == [SITE + found]


def test_keeps_the_bytes_of_a_data_picture(parse):
    html = f'<img alt="A heron" src="data:image/png;base64,{base64.b64encode(picture_bytes(1)).decode()}">'
    [appearance] = parse(html).appearances
    assert (len(appearance.image), appearance.caption) == (16, "A heron")


@pytest.mark.parametrize(
    ("encoding", "text"), [("shift_jis", "白い猫"), ("windows-1251", "Кот"), ("utf-16", "Café")]
)
def test_reads_other_encodings(parse, encoding, text):
    html = f'<meta charset="{encoding}"><img src=a.jpg alt="{text}">'.encode(encoding)
    assert parse(html).appearances[0].caption == text


def test_cuts_the_text_into_blocks_from_near_to_far(parse):
    document = parse(
        """<title>Birds</title><nav>Home Shop</nav><h1>Waders</h1><p>Far words.</p>
        <section><h2>Herons</h2><div><figure><img src=grey-heron.jpg alt=Wading>
        <figcaption>At dawn</figcaption></figure><p>Near words.</p></div><p>Middle words.</p></section>"""
    )
    assert block(document, "label") == ["At dawn", "Wading", "grey heron"]
    assert block(document, "heading") == ["Herons", "Waders"]
    assert [block(document, name) for name in ("near", "middle", "far")] == [
        ["Near words."],
        ["Middle words."],
        ["Far words."],
    ]
    assert document.paragraphs[document.title[0]] == "Birds"
    assert "Home Shop" not in document.paragraphs


def test_orders_a_flat_page_by_distance(parse):
    paragraphs = [f"<p>{number} {'word ' * 40}</p>" for number in range(20)]
    document = parse("".join([*paragraphs[:10], "<img src=a.jpg>", *paragraphs[10:]]))
    assert [text.split()[0] for text in block(document, "near")] == ["9", "10"]
    assert [text.split()[0] for text in block(document, "middle")] == ["8", "11", "7", "12"]


@pytest.mark.parametrize(
    ("html", "decoration"),
    [
        ("<nav><img src=a.png></nav>", True),
        ("<img src=a.png width=1 height=1>", True),
        ("<img src=a.png class='site-logo'>", True),
        ("<a href=/><img src=logo.png></a><meta property=og:image content=logo.png>", True),
        ("<figure><img src=logo.png><figcaption>The firm's logo in 1950</figure>", False),
        ("<img src=a.png srcset='big.png 4x' width=20 height=20>", True),
        ("<img src=icons/share.svg>", True),
        ("<a href=2.html><img src=arrow.png alt='Next page'></a>", True),
        ("<div class=ad-slot><img src=a.jpg></div>", True),
        ("<style>.free a {background: url(lock.png)}</style><p class=free><a href=x>A paper</a>", True),
        ("<a href=2.html rel=next><img src=a.jpg alt=Next></a>", False),
        ("<a href=a.jpg><img src=small.jpg width=40></a>", False),
        ("<img src=russian-icon.jpg>", False),
        ("<nav><img src=a.png></nav><p><img src=a.png>", False),
    ],
)
def test_knows_furniture(parse, html, decoration):
    assert [appearance.decoration for appearance in parse(html).appearances] == [decoration]


@pytest.mark.parametrize(
    ("html", "caption"),
    [
        ("<p><img src=a.jpg alt=Heron></p><a href=1>Previous</a> <a href=3>Next</a>", "Heron"),
        ("<a href=3><img src=a.jpg></a><p><a href=1>« Zurück</a> | 2/20 | <a href=3>Weiter »</a>", ""),
        ("<a href=3><img src=a.jpg alt=Heron></a><p><a href=3>Next photo</a>", "Heron"),
        ("<img src=a.jpg><p><a href=1>Edellinen</a> <a href=3>Seuraava</a>", ""),
        ("<img src=a.jpg><p><a rel=prev href=1>An owl at dusk</a>", ""),
        ("<img src=a.jpg alt=Heron><p><a href=/>All my birds</a>", "Heron"),
        (
            "<a href=h><img src=a.jpg alt=Thumb></a><h3><a href=h>Heron</a></h3><a href=h>Read more</a>",
            "Heron",
        ),
        ("<figure><img src=a.jpg><figcaption>Figure 5.6. Heron[2]</figcaption></figure>", "Heron"),
        ("<figure><img src=a.jpg alt=Heron><figcaption>A. Name/Getty Images</figcaption></figure>", "Heron"),
        ("<figure><img src=a.jpg><figcaption>Fig 2 ways</figcaption></figure>", "Fig 2 ways"),
        ("<img src=a.jpg alt=IMG_0012.JPG title='<b>Heron</b>'>", "Heron"),
        (
            "<table><tr><th colspan=2>Heron<tr><td colspan=2><img src=a.jpg><tr><th>Order<td>Pelecaniformes",
            "Heron",
        ),
    ],
)
def test_a_caption_has_no_furniture(parse, html, caption):
    assert parse(html).appearances[0].caption == caption


def test_a_file_that_stands_for_several_pictures_is_none_of_them(parse):
    html = "".join(f"<img src=wait.gif data-file={name}.jpg>" for name in "ab")
    assert [one.url for one in parse(html).appearances] == [f"{SITE}/a/a.jpg", f"{SITE}/a/b.jpg"]


BY = "https://creativecommons.org/licenses/by/4.0/"


@pytest.mark.parametrize(
    ("html", "licenses"),
    [
        ("<img src=a.png>", [None]),
        (f"<link rel=license href={BY}><img src=a.png>", ["CC BY 4.0"]),
        (f"<img src=a.png><footer><a rel='noopener license' href={BY}>Terms</a></footer>", ["CC BY 4.0"]),
        (
            f"<figure><img src=a.png><a rel=license href={BY}>x</a></figure><img src=b.png>",
            ["CC BY 4.0", None],
        ),
        (
            f"<link rel=license href={BY}><figure><img src=a.png><figcaption>CC BY-NC 2.0</figure>",
            ["CC BY-NC 2.0"],
        ),
        (
            '<img src=a.png><img src=b.png><script type="application/ld+json">'
            f'{{"@type": "ImageObject", "contentUrl": "b.png", "license": "{BY}"}}</script>',
            [None, "CC BY 4.0"],
        ),
    ],
)
def test_reads_licences(parse, html, licenses):
    assert [appearance.license for appearance in parse(html).appearances] == licenses


@pytest.mark.parametrize(
    ("make", "pictures"),
    [
        (lambda: "<img src=a.jpg>" + f"<p>{'some words ' * 20}</p>" * 45_000, 1),
        (lambda: "".join(f"<img src={number}.jpg><p>Text {number}</p>" for number in range(5000)), 5000),
    ],
    ids=["10 MB", "5,000 pictures"],
)
def test_a_huge_page_takes_bounded_memory(parse, make, pictures):
    html = make()
    tracemalloc.start()
    try:
        assert len(parse(html).appearances) == pictures
        assert tracemalloc.get_traced_memory()[1] < 200e6
    finally:
        tracemalloc.stop()


def test_a_page_nested_too_deep_is_refused(parse):
    with pytest.raises(PageRefused, match="nested"):
        parse("<div>" * 10_000 + "<img src=a.jpg>")


PIECES = [
    *(
        f"<{tag}>"
        for tag in ("p", "/p", "div", "/div", "figure", "/figure", "figcaption", "h1", "h2", "/h2", "nav")
    ),
    *(
        "<img src=a.jpg>",
        "<img src=b.jpg alt=b>",
        "<img>",
        "<a href=c.jpg>",
        "</a>",
        "<noscript>",
        "<picture>",
    ),
    *("<source srcset=d.jpg>", "<img src='data:x'>", "<img src='http://['>", "word ", "<table><td>", "\0"),
]


@given(st.lists(st.sampled_from(PIECES), max_size=40))
def test_any_markup_gives_a_consistent_document(parse, pieces):
    document = parse("".join(pieces))
    places = [at for one in document.appearances for block in one.blocks.values() for at in block]
    assert all(document.paragraphs[at] for at in (*places, *document.title, *document.body))
    assert len({one.url for one in document.appearances}) == len(document.appearances)


@given(st.lists(st.tuples(st.from_regex(r"[a-z][a-z,/]{0,8}[a-z]", fullmatch=True), st.integers(1, 9999))))
def test_a_srcset_reads_back(candidates):
    assert list(parse_srcset(", ".join(f"{url} {width}w" for url, width in candidates))) == candidates


def picture_name(url):
    """The same for every size of one picture."""
    name = unquote(url).partition("?")[0].rpartition("/")[2].rpartition(".")[0]
    return (
        re.sub(r"[-_](\d+x\d+|[a-z]*(Large|Jumbo|jumbo|master|popup|blog|thumb)\w*)(-v\d)?$", "", name) or url
    )


@pytest.mark.data
def test_finds_the_pictures_of_real_articles(data, tmp_path):
    found, captioned = [], []
    for row in csv.DictReader((data / "pages" / "index.csv").read_text("utf-8").splitlines()):
        folder = data / "pages" / row["page"]
        response = HtmlResponse(row["url"], body=(folder / "source.html").read_bytes())
        parsed = parse_page(response, PictureFiles(tmp_path))
        shown = {
            picture_name(url): one
            for one in parsed.document.appearances[::-1]
            for url in parsed.choices[one.url]
        }
        for image in lxml.html.fromstring((folder / "expected.html").read_text("utf-8")).iter("img"):
            address = (image.get("src") or image.get("srcset") or "data:").split()[0]
            if address.startswith("data:"):
                continue
            appearance = shown.get(picture_name(urljoin(row["url"], address)))
            found.append(appearance is not None)
            captions = image.xpath("ancestor::figure[1]//figcaption")
            if (
                appearance
                and captions
                and (words := captions[0].text_content().strip().removeprefix("Credit").split())
            ):
                places = appearance.blocks["label"] + appearance.blocks.get("far", [])  # credits are far
                label = " ".join(parsed.document.paragraphs[at] for at in places)
                captioned.append(all(word in label for word in words[:2]))
    assert len(found) > 100
    assert sum(found) >= 0.95 * len(found)
    assert sum(captioned) >= 0.95 * len(captioned) > 30
