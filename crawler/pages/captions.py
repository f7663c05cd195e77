"""Which paragraphs are captions, and of which pictures."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator

from picsense.crawler.pages.layout import HEADINGS, Layout, Paragraph
from picsense.crawler.pages.markup import Element
from picsense.crawler.pages.roles import Role

MAX_SHARING = 24  # pictures under one caption
MAX_CAPTION_PARAGRAPHS = 12
MENU_ITEM_LETTERS = 20
MAX_CARD_LETTERS = 300  # of unmarked text, for it to count as a caption


class Captions:
    """For each of a layout's pictures, by its number, the paragraphs that are its own."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.marked: defaultdict[int, list[int]] = defaultdict(list)
        """What the markup calls a caption, a credit or part of the figure; the most particular first."""
        self.implied: defaultdict[int, list[int]] = defaultdict(list)
        """A short text that stands alone with the picture, as in a gallery's card or a table's cell."""
        self.linked: defaultdict[int, list[int]] = defaultdict(list)
        """Links beside it that lead elsewhere than it does."""
        self.taken: set[int] = set()
        self._places = [layout.span(picture.element).start for picture in layout.pictures]
        self._headings = {
            at for tag in HEADINGS for one in layout.markup.by_tag[tag] for at in layout.span(one)[:1]
        }
        cells = [cell for tag in ("td", "th") for cell in layout.markup.by_tag[tag] if cell.get("colspan")]
        self._spanning_rows = {cell.parent for cell in cells}
        self._spanning = {
            at for cell in cells if layout.letters(cell) <= MAX_CARD_LETTERS for at in layout.span(cell)
        }
        holders = self._holders()
        for holder in reversed(holders):  # inner ones first
            self._give_marked(holder)
        for holder in reversed(holders):
            self._give_implied(holder)

    def _holders(self) -> list[Element]:
        """Every element that holds a picture, in the page's order."""
        holders: set[Element] = set()
        for picture in self.layout.pictures:
            element: Element | None = picture.element
            while element and element not in holders:
                holders.add(element)
                element = element.parent
        self._children: defaultdict[Element | None, list[Element]] = defaultdict(list)
        ordered = sorted(holders, key=lambda holder: holder.index)
        for holder in ordered:
            self._children[holder.parent].append(holder)
        return ordered

    def _own_paragraphs(self, holder: Element) -> Iterator[int]:
        """Those that are in an element, and in no smaller one that holds a picture."""
        whole = self.layout.span(holder)
        start = whole.start
        for inner in map(self.layout.span, self._children[holder]):
            yield from range(start, inner.start)
            start = inner.stop
        yield from range(start, whole.stop)

    def _give_marked(self, holder: Element) -> None:
        pictures = self.layout.held(holder)
        is_figure = self.layout.roles.get(holder) is Role.FIGURE
        owners, previous = pictures, None
        for at in self._own_paragraphs(holder):
            role = self.layout.paragraphs[at].role
            if role is Role.TEXT:
                continue
            if not is_figure and role is not Role.FIGURE and previous != at - 1:
                owners = self._beside(at, pictures)
            elif not is_figure and self._at(at, pictures):
                owners = self._at(at, pictures)
            previous = at
            for picture in owners if len(owners) <= MAX_SHARING else ():
                if len(self.marked[picture]) < MAX_CAPTION_PARAGRAPHS:
                    self.marked[picture].append(at)
                    self.taken.add(at)

    def _at(self, place: int, among: range) -> range:
        """The pictures that stand just before a paragraph."""
        first = bisect_left(self._places, place, among.start, among.stop)
        return range(first, bisect_right(self._places, place, among.start, among.stop))

    def _beside(self, at: int, among: range) -> range:
        return self._at(at, among) or self._at(at + 1, among)

    def _give_implied(self, holder: Element) -> None:
        pictures, span = self.layout.held(holder), self.layout.span(holder)
        if holder.tag == "tr" and len(pictures) == 1 and not span:
            self._give_next_rows(holder, pictures.start)
        if not span or self.layout.letters(holder) > MAX_CARD_LETTERS * len(pictures):
            return
        if holder.tag == "p" and len(pictures) == 1 and self._places[pictures.start] > span.start:
            return  # an icon in a sentence
        last_place = self._places[pictures[-1]]
        own = [at for at in self._own_paragraphs(holder) if at not in self.taken]
        own = self._without_other_links(own, pictures)
        own = [at for at in own if at >= last_place or at not in self._headings]
        if not own or any(self.marked.get(one) or self.implied.get(one) for one in pictures[:MAX_SHARING]):
            return
        if len(pictures) == 1:
            self.implied[pictures.start] = own[:MAX_CAPTION_PARAGRAPHS]
            self.taken.update(own[:MAX_CAPTION_PARAGRAPHS])
        elif len(pictures) == len(own):  # they alternate, or a row of captions is under a row of pictures
            self.implied.update({picture: [at] for picture, at in zip(pictures, own, strict=True)})
            self.taken.update(own)

    def _give_next_rows(self, row: Element, picture: int) -> None:
        """In a box of facts, a picture spans the columns, as do its title above and its description below."""
        layout, place = self.layout, self._places[picture]
        if row.parent and row in self._spanning_rows and not self.marked.get(picture):
            own = [at for at in (place - 1, place) if at in layout.span(row.parent) and at in self._spanning]
            self.implied[picture] = [at for at in own if at not in self.taken]
            self.taken.update(own)

    def _without_other_links(self, own: list[int], pictures: range) -> list[int]:
        """A row of short links is a menu. One link may be a card's title, but does not outrank an alt text."""
        paragraphs, picture = self.layout.paragraphs, self.layout.pictures[pictures.start]
        own = [at for at in own if not _is_menu(paragraphs[at])]
        if len(pictures) > 1 or not any(picture.labels):
            return own
        target = picture.element.link and picture.element.link.get("href")
        targets = {at: {link.get("href") for link in paragraphs[at].links} for at in own}
        self.linked[pictures.start] += [at for at in own if targets[at] and target not in targets[at]]
        return [at for at in own if not targets[at] or target in targets[at]]


def _is_menu(paragraph: Paragraph) -> bool:
    targets = len({link.get("href") for link in paragraph.links})
    return targets > 1 and len(paragraph.text) <= MENU_ITEM_LETTERS * targets
