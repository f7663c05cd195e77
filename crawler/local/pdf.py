"""The pictures in a PDF. Each page is a document, and a picture's caption is the text that lies against it."""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from unicodedata import normalize

import pypdfium2 as pdfium
from PIL import ImageChops

from picsense.crawler.formats import DAMAGE, TooManyPixelsError, check_size, encoded, open_picture
from picsense.crawler.listed import plain_text
from picsense.crawler.local.files import READ_FAULTS, File, UnreadableError, printable
from picsense.crawler.local.labels import Place
from picsense.crawler.local.reading import Reading
from picsense.crawler.local.samples import context_words
from picsense.crawler.pages.addresses import name_words
from picsense.storage.records import NOT_READ, Appearance, Document, Record, Skip

MAX_PAGES = 10_000
MAX_PICTURES_A_PAGE = 500
MAX_RUNS_A_PAGE = 5000
CAPTION_GAP = 36  # points
CAPTION_LETTERS = 400
NEAR_PARAGRAPHS = 2
NUMBERED = re.compile(r"[^\W\d]{1,12}\.? ?\d+(?:[.-]\d+)*[.:]?\s")  # as "Figure 2.1" is, in any language
MASK_PROBE_SIDE = 64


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

    def take(self, other: Box) -> None:
        self.left, self.right = min(self.left, other.left), max(self.right, other.right)
        self.bottom, self.top = min(self.bottom, other.bottom), max(self.top, other.top)


def read_pdf(file: File, place: Place, reading: Reading) -> Iterator[Record]:
    try:
        stream = file.open()
    except READ_FAULTS as fault:
        raise UnreadableError.of(fault) from fault
    with stream:
        try:
            pdf = pdfium.PdfDocument(io.BytesIO(stream.read()) if not hasattr(stream, "raw") else stream)
        except (pdfium.PdfiumError, *READ_FAULTS) as error:
            raise UnreadableError("unreadable: a PDF that is damaged or has a password") from error
        with pdf:
            if len(pdf) > MAX_PAGES:
                raise UnreadableError(f"too large: over {MAX_PAGES:,} pages")
            titles = [pdf.get_metadata_value("Title") or name_words(file.name[:-4]), context_words(place)]
            is_empty = True
            for number in range(len(pdf)):
                for record in _read_page(pdf, number, file, titles, place, reading):
                    is_empty = False
                    yield record
    if is_empty:
        yield Skip(file.url, f"{NOT_READ}: a PDF with no pictures, other than drawn ones")


def _read_page(
    pdf: pdfium.PdfDocument, number: int, file: File, titles: list[str], place: Place, reading: Reading
) -> Iterator[Record]:
    fragment = f"#page={number + 1}"
    url = file.url + fragment
    try:
        page = pdf[number]
    except pdfium.PdfiumError:
        yield Skip(url, f"{NOT_READ}: a damaged page")
        return
    pictures = list(page.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE]))
    if len(pictures) > MAX_PICTURES_A_PAGE:
        yield Skip(url, f"{NOT_READ}: a page with over {MAX_PICTURES_A_PAGE} pictures")
    elif pictures:
        paragraphs = _paragraphs(page)
        titles = list(filter(None, map(plain_text, map(printable, titles))))
        document = Document(url, url, True, [*(one.text for one in paragraphs), *titles])
        document.body = list(range(len(paragraphs)))
        document.title = list(range(len(paragraphs), len(document.paragraphs)))
        for place_on_page, picture in enumerate(pictures, 1):
            ending = f"&picture={place_on_page}"
            try:
                content = _content(picture, page)
            except (pdfium.PdfiumError, TooManyPixelsError, ArithmeticError, *DAMAGE) as error:
                yield Skip(url + ending, f"{NOT_READ}: a picture that cannot be decoded ({error})")
                continue
            blocks = _blocks(_bounds(picture), paragraphs)
            caption = paragraphs[blocks["label"][0]].text if blocks["label"] else ""
            shown = Appearance(url + ending, reading.files.store(content), blocks, caption)
            shown.path, shown.class_label, shown.split = printable(file.path + fragment + ending), *place[:2]
            document.appearances.append(shown)
        reading.meet(url)
        yield document
    page.close()


def _content(picture: pdfium.PdfImage, page: pdfium.PdfPage) -> bytes:
    """A JPEG keeps its bytes, unless the page shows it otherwise: turned, masked or in other inks."""
    check_size(size := picture.get_px_size())
    matrix = picture.get_matrix()
    is_upright = matrix.a > 0 and matrix.d > 0 and not page.get_rotation()
    if is_upright and picture.get_filters(skip_simple=True) == ["DCTDecode"] and not _is_masked(picture):
        content = bytes(picture.get_data(decode_simple=True))
        if open_picture(content).mode != "CMYK":
            return content
    width, height = size if abs(matrix.a) >= abs(matrix.b) else size[::-1]
    signs = [(value > 0) - (value < 0) for value in matrix.get()[:4]]
    if abs(matrix.a) >= abs(matrix.b):
        picture.set_matrix(pdfium.PdfMatrix(signs[0] * width, 0, 0, signs[3] * height))
    else:
        picture.set_matrix(pdfium.PdfMatrix(0, signs[1] * height, signs[2] * width, 0))
    try:
        drawn = picture.get_bitmap(render=True, scale_to_original=False).to_pil()
    finally:
        picture.set_matrix(matrix)
    if drawn.getchannel("A").getextrema()[0] == 255:
        drawn = drawn.convert("RGB")
    return encoded(drawn.rotate(-page.get_rotation(), expand=True))


def _is_masked(picture: pdfium.PdfImage) -> bool:
    """PDFium tells only by drawing it."""
    matrix = picture.get_matrix()
    picture.set_matrix(pdfium.PdfMatrix(MASK_PROBE_SIDE, 0, 0, MASK_PROBE_SIDE))
    try:
        drawn = picture.get_bitmap(render=True, scale_to_original=False).to_pil()
    finally:
        picture.set_matrix(matrix)
    return ImageChops.invert(drawn.getchannel("A")).getbbox() is not None


def _bounds(picture: pdfium.PdfObject) -> Box:
    """On the page, also for a picture inside a form."""
    bounds, inner = picture.get_bounds(), picture
    while inner := inner.container:
        bounds = inner.get_matrix().on_rect(*bounds)
    return Box(*bounds)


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


def _blocks(picture: Box, paragraphs: list[Box]) -> dict[str, list[int]]:
    """The caption lies against the picture: best a numbered one, then one below it."""
    order = sorted(range(len(paragraphs)), key=lambda place: picture.gap(paragraphs[place]))
    ranked = [
        (not NUMBERED.match(box.text), box.top > picture.bottom + CAPTION_GAP / 4, picture.gap(box), place)
        for place in order
        if picture.gap(box := paragraphs[place]) <= CAPTION_GAP
        and not picture.gap_across(box)
        and (len(box.text) <= CAPTION_LETTERS or NUMBERED.match(box.text))
    ]
    label = [min(ranked)[-1]] if ranked else []
    return {"label": label, "near": [place for place in order if place not in label][:NEAR_PARAGRAPHS]}
