"""The pictures in a PDF. Each page is a document, and a picture's caption is the text that lies against it."""

import re
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from math import copysign
from unicodedata import normalize

import pypdfium2 as pdfium
from PIL import Image

from picsense.crawler.formats import DAMAGE, TooManyPixelsError, check_size, encoded, open_picture
from picsense.crawler.listed import plain_text
from picsense.crawler.local.files import File, UnreadableError, printable
from picsense.crawler.local.labels import Place
from picsense.crawler.local.reading import Reading
from picsense.crawler.local.samples import Sample, context_words, label_and_split
from picsense.crawler.pages.addresses import name_words
from picsense.storage.records import NOT_READ, Appearance, Document, Record, Skip

MAX_PDF_BYTES = 1_000_000_000
MAX_PAGES = 10_000
MAX_PICTURES_A_PAGE = 500
MAX_RUNS_A_PAGE = 5000
CAPTION_GAP = 36  # points
CAPTION_LETTERS = 400
NEAR_PARAGRAPHS = 2
NUMBERED = re.compile(r"[^\W\d]{1,12}\.? ?\d+(?:[.-]\d+)*[.:]?\s")  # as "Figure 2.1" is, in any language
GLANCE_SIDE = 64


@dataclass
class Box:
    """In points, from the page's lower left corner."""

    left: float
    bottom: float
    right: float
    top: float
    text: str = ""

    def gap(self, other: Box) -> float:
        return max(self.gap_across(other), self.bottom - other.top, other.bottom - self.top)

    def gap_across(self, other: Box) -> float:
        return max(0, self.left - other.right, other.left - self.right)

    def lies_against(self, other: Box) -> bool:
        return self.gap(other) <= CAPTION_GAP and not self.gap_across(other)

    def lies_below(self, other: Box) -> bool:
        return self.lies_against(other) and (self.top + self.bottom) / 2 < other.bottom

    def take(self, other: Box) -> None:
        self.left, self.right = min(self.left, other.left), max(self.right, other.right)
        self.bottom, self.top = min(self.bottom, other.bottom), max(self.top, other.top)


def read_pdf(file: File, place: Place, reading: Reading) -> Iterator[Record]:
    try:
        pdf = pdfium.PdfDocument(file.read(MAX_PDF_BYTES))
    except pdfium.PdfiumError as error:
        raise UnreadableError("unreadable: a PDF that is damaged or has a password") from error
    is_empty = True
    with pdf:
        if len(pdf) > MAX_PAGES:
            raise UnreadableError(f"too large: over {MAX_PAGES:,} pages")
        title = pdf.get_metadata_value("Title") or name_words(file.name.rpartition(".")[0])
        titles = [plain_text(printable(text)) for text in (title, context_words(place)) if text]
        for number in range(len(pdf)):
            fragment = f"#page={number + 1}"
            on_page = Sample(file.url + fragment, file.path + fragment, place)
            try:
                with closing(pdf[number]) as page:
                    records = list(_read_page(page, on_page, titles, reading))
            except pdfium.PdfiumError:
                records = [Skip(on_page.url, f"{NOT_READ}: a damaged page")]
            is_empty &= not records
            yield from records
    if is_empty:
        yield Skip(file.url, f"{NOT_READ}: a PDF with no pictures, other than drawn ones")


def _read_page(page: pdfium.PdfPage, sample: Sample, titles: list[str], reading: Reading) -> Iterator[Record]:
    pictures = list(page.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE]))
    if len(pictures) > MAX_PICTURES_A_PAGE:
        yield Skip(sample.url, f"{NOT_READ}: a page with over {MAX_PICTURES_A_PAGE} pictures")
    if not 0 < len(pictures) <= MAX_PICTURES_A_PAGE:
        return
    paragraphs = _paragraphs(page)
    texts = [*(one.text for one in paragraphs), *titles]
    places = list(range(len(texts)))
    document = Document(
        sample.url, sample.url, True, texts, places[len(paragraphs) :], places[: len(paragraphs)]
    )
    boxes = [Box(*_placement(picture).on_rect(0, 0, 1, 1)) for picture in pictures]
    for number, (picture, blocks) in enumerate(zip(pictures, _blocks(boxes, paragraphs), strict=True), 1):
        ending = f"&picture={number}"
        try:
            content = _content(picture, page.get_rotation())
        except (TooManyPixelsError, *DAMAGE) as error:
            yield Skip(sample.url + ending, f"{NOT_READ}: a picture that cannot be decoded ({error})")
            continue
        caption = "".join(texts[place] for place in blocks["label"])
        shown = Appearance(sample.url + ending, reading.files.store(content), blocks, caption)
        shown.path = printable(sample.path + ending)
        shown.class_label, shown.split = label_and_split({}, sample.place, reading)
        document.appearances.append(shown)
    reading.meet(sample.url)
    yield document


def _placement(picture: pdfium.PdfObject) -> pdfium.PdfMatrix:
    """Takes the unit square to where the picture lies on the page, through the forms that it lies in."""
    matrix, inner = picture.get_matrix(), picture
    while inner := inner.container:
        matrix = matrix.multiply(inner.get_matrix())
    return matrix


def _content(picture: pdfium.PdfImage, page_rotation: int) -> bytes:
    """A JPEG keeps its bytes, unless the page shows it otherwise: turned, masked or in other inks."""
    check_size(size := picture.get_px_size())
    a, b, c, d = _placement(picture).rotate(page_rotation).get()[:4]
    (width, height), is_level = size, abs(a) >= abs(b)
    if is_level and min(a, d) > 0 and picture.get_filters(skip_simple=True) == ["DCTDecode"]:
        content = bytes(picture.get_data(decode_simple=True))
        glance = _drawn(
            picture, pdfium.PdfMatrix(GLANCE_SIDE, 0, 0, GLANCE_SIDE)
        )  # PDFium shows a mask only so
        if glance.mode == "RGB" and open_picture(content).mode != "CMYK":
            return content
    if is_level:
        return encoded(_drawn(picture, pdfium.PdfMatrix(copysign(width, a), 0, 0, copysign(height, d))))
    return encoded(_drawn(picture, pdfium.PdfMatrix(0, copysign(width, b), copysign(height, c), 0)))


def _drawn(picture: pdfium.PdfImage, matrix: pdfium.PdfMatrix) -> Image.Image:
    picture.set_matrix(matrix)
    drawn = picture.get_bitmap(render=True, scale_to_original=False).to_pil()
    return drawn.convert("RGB") if drawn.getchannel("A").getextrema()[0] == 255 else drawn


def _paragraphs(page: pdfium.PdfPage) -> list[Box]:
    """Runs of text, in the file's order, joined for as long as each lies against those before it."""
    text, found = page.get_textpage(), list[Box]()
    for number in range(min(text.count_rects(), MAX_RUNS_A_PAGE)):
        run = Box(*text.get_rect(number))
        reach = max(run.top - run.bottom, 6)
        if found and found[-1].gap(run) <= reach:
            found[-1].take(run)
        else:
            found.append(run)
    for box in found:
        words = text.get_text_bounded(box.left, box.bottom, box.right, box.top)
        box.text = plain_text(
            normalize("NFKC", re.sub("[\x02\ufffe]", "", printable(words)))
        )  # a line's hyphen
    return [box for box in found if box.text]


def _blocks(pictures: list[Box], paragraphs: list[Box]) -> Iterator[dict[str, list[int]]]:
    """A caption lies against its picture and under no other: best a numbered one, then one below it."""
    is_taken = [any(box.lies_below(picture) for picture in pictures) for box in paragraphs]
    for picture in pictures:
        order = sorted(range(len(paragraphs)), key=lambda place: picture.gap(paragraphs[place]))
        ranked = [
            (not NUMBERED.match(box.text), not box.lies_below(picture), picture.gap(box), place)
            for place in order
            if (box := paragraphs[place]).lies_against(picture)
            and (box.lies_below(picture) or not is_taken[place])
            and (len(box.text) <= CAPTION_LETTERS or NUMBERED.match(box.text))
        ]
        label = [min(ranked)[-1]] if ranked else []
        yield {"label": label, "near": [place for place in order if place not in label][:NEAR_PARAGRAPHS]}
