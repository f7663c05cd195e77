"""A page, read into a document."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass

from scrapy.http import TextResponse
from w3lib.url import parse_data_uri

from picsense.crawler.pages.addresses import PICTURE_NAME, WEB, Resolver, file_name, name_words, names_picture
from picsense.crawler.pages.blocks import Blocks
from picsense.crawler.pages.captions import Captions
from picsense.crawler.pages.layout import Layout
from picsense.crawler.pages.markup import PageRefused, read_markup, tidy
from picsense.crawler.pages.metadata import read_metadata
from picsense.crawler.pages.pictures import shown_pictures, styled_pictures
from picsense.storage.pictures import PictureFiles
from picsense.storage.records import Appearance, Document, Skip

__all__ = ["PageRefused", "ParsedPage", "parse_page"]


@dataclass
class ParsedPage:
    document: Document
    robots: frozenset[str]
    skips: list[Skip]


def parse_page(response: TextResponse, files: PictureFiles) -> ParsedPage:
    markup = read_markup(response.text)
    resolve = Resolver(response.url, next((b.get("href") for b in markup.by_tag["base"]), ""), response.encoding)
    metadata = read_metadata(markup)
    layout = Layout(markup, shown_pictures(markup))
    captions = Captions(layout)
    blocks = Blocks(layout, captions.taken)
    texts = [p.text for p in layout.paragraphs]
    document = Document(response.url, response.url, True, texts, body=blocks.body, date=metadata.date)

    def add(items):
        start = len(texts)
        texts.extend(filter(None, map(tidy, items)))
        return list(range(start, len(texts)))

    document.title = add([metadata.title, metadata.description])
    seen = set()
    for number, picture in enumerate(layout.pictures):
        url = resolve(picture.references[0])
        if url and url.startswith(WEB) and url not in seen:
            seen.add(url)
            label = captions.marked[number] + captions.implied[number] + add([*picture.labels, name_words(file_name(url))])
            document.appearances.append(Appearance(url, None, {"label": label, **blocks.around(picture.element)}, texts[label[0]] if label else ""))
    links = (resolve(a.get("href")) for a in markup.by_tag["a"])
    document.links = [link for link in dict.fromkeys(links) if link and link.startswith(WEB)]
    return ParsedPage(document, metadata.robots, [])
