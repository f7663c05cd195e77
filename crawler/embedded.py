"""What a picture file says of itself, in XMP, EXIF, IPTC and PNG text."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime

from lxml import etree
from PIL import ExifTags, Image, IptcImagePlugin

from picsense.crawler.formats import DAMAGE
from picsense.crawler.licenses import MAX_CREDIT_LENGTH, license_name, open_license

RDF = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}"
XML_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"
# In each of these tables, the first to give a field wins.
XMP_FIELDS = {
    "{http://purl.org/dc/elements/1.1/}description": "description",
    "{http://iptc.org/std/Iptc4xmpCore/1.0/xmlns/}AltTextAccessibility": "description",
    "{http://purl.org/dc/elements/1.1/}title": "title",
    "{http://ns.adobe.com/photoshop/1.0/}Headline": "headline",
    "{http://purl.org/dc/elements/1.1/}subject": "keywords",
    "{http://ns.adobe.com/lightroom/1.0/}hierarchicalSubject": "keywords",
    "{http://purl.org/dc/elements/1.1/}creator": "author",
    "{http://ns.adobe.com/xap/1.0/rights/}UsageTerms": "rights",
    "{http://purl.org/dc/elements/1.1/}rights": "rights",
    "{http://creativecommons.org/ns#}license": "license",
    "{http://ns.adobe.com/xap/1.0/rights/}WebStatement": "license",
    "{http://ns.adobe.com/exif/1.0/}DateTimeOriginal": "date",
    "{http://ns.adobe.com/photoshop/1.0/}DateCreated": "date",
    "{http://ns.adobe.com/exif/1.0/}DateTimeDigitized": "digitized",
    "{http://ns.adobe.com/xap/1.0/}CreateDate": "digitized",
}
EXIF_FIELDS = {
    ExifTags.Base.XPComment: "description",
    ExifTags.Base.ImageDescription: "description",
    ExifTags.Base.XPTitle: "title",
    ExifTags.Base.XPSubject: "headline",
    ExifTags.Base.XPKeywords: "keywords",
    ExifTags.Base.Artist: "author",
    ExifTags.Base.XPAuthor: "author",
    ExifTags.Base.Copyright: "rights",
    ExifTags.Base.Make: "make",
    ExifTags.Base.Model: "model",
    ExifTags.Base.DateTimeOriginal: "date",
    ExifTags.Base.DateTimeDigitized: "digitized",
    ExifTags.Base.DateTime: "modified",
}
IPTC_FIELDS = {
    (2, 120): "description",
    (2, 5): "title",
    (2, 105): "headline",
    (2, 25): "keywords",
    (2, 80): "author",
    (2, 116): "rights",
    (2, 55): "date",
    (2, 62): "digitized",
}
PNG_FIELDS = {
    "Description": "description",
    "Title": "title",
    "Author": "author",
    "Copyright": "rights",
    "Creation Time": "digitized",
}
TEXTS = ("caption", "description", "title", "headline", "keywords")
DATES = ("date", "digitized", "modified")
LISTS = ("keywords", "author")  # several items of anything else are translations
# What cameras, phones and editors write where a person would write a caption.
FILLER = re.compile(
    r"""
    (?:(?!(?:my|an?|the|our|old|new)\ )[\w-]+\ ){0,2}digital\ (?:still\ |video\ )?camera | (?:back|front)\ camera
    | sony\ dsc | \w+\ camera\ pictures | (?:hello)?moto | my\ beautiful\ picture | <.*> | dcim\W.*
    | (?:created|processed|edited|made)\ with\ (?:the\ )?(?:gimp|vsco|snapseed|moldiv|\w*cam\b).*
    | lead\ technologies.* | exif_jpeg\w* | binary\ comment | file\ written\ by\ .* | .*\b(?:fil\w+|maker):\ ?\w+[;,].*
    | default | untitled | unknown | camera | image | picture | photo | _\w+ | \W+
    | (?:oz|r|s)?(?:hdr|nor|sdr)(?:pl)? | smacap_\w+
    | raw | dav | cof | mde | fbt | btr | bty | ptr | rbt | rpt | edf | qrf
    | (?:img|dsc[fn]?|pxl|pict|gopr|p)[-_]?\d[\d_-]* | \S+\.(?:jpe?g|png|tiff?|heic|dng)
    """,
    re.IGNORECASE | re.VERBOSE,
)
STAMP = re.compile(r"(\d{4})[-:/]?(\d\d)[-:/]?(\d\d)(?:[T ](\d\d):(\d\d)(?::(\d\d))?|(?!\d))")

Fields = dict[str, str]


@dataclass
class Said:
    texts: list[str] = field(default_factory=list)
    """The caption first."""
    license: str | None = None
    author: str | None = None
    taken: datetime | None = None

    @classmethod
    def of(cls, *sources: Fields) -> Said:
        """The first source to give a field wins."""
        if not any(sources):
            return cls()
        fields: Fields = {}
        for source in reversed(sources):
            fields |= {name: tidy for name, text in source.items() if (tidy := _tidy(text))}
        dates = (moment_of(source[name]) for name in DATES for source in sources if name in source)
        return cls(
            list(dict.fromkeys(fields[name] for name in TEXTS if name in fields)),
            license_name(fields.get("license", "")) or open_license(fields.get("rights", "")),
            fields.get("author", "")[:MAX_CREDIT_LENGTH] or None,
            next(filter(None, dates), None),
        )


def _tidy(text: str) -> str:
    return " ".join(text.replace("\0", " ").split())


def moment_of(stamp: str) -> datetime | None:
    """As on the camera's clock. One that was never set writes zeros or blanks."""
    with suppress(ValueError):
        if found := STAMP.match(stamp.strip()):
            return datetime(*(int(part or 0) for part in found.groups()))  # type: ignore[arg-type]
    return None


def embedded_fields(picture: Image.Image) -> list[Fields]:
    """Faulty metadata is passed over."""
    found = []
    for reader in (_xmp, _iptc, _exif, _png):
        with suppress(*DAMAGE):
            found.append(reader(picture))
    return without_filler(*found)


def without_filler(*sources: Fields) -> list[Fields]:
    """Editors copy what the camera wrote, its own name included, from EXIF into IPTC and XMP."""
    camera = {
        word for one in sources for name in ("make", "model") for word in one.get(name, "").lower().split()
    }

    def is_filler(text: str) -> bool:
        return len(text) < 200 and (bool(FILLER.fullmatch(text)) or camera.issuperset(text.lower().split()))

    return [
        {name: text for name, text in one.items() if name not in TEXTS[:-1] or not is_filler(_tidy(text))}
        for one in sources
    ]


def xmp_fields(packet: bytes, strict: bool = False) -> Fields:
    """Only the picture's own properties: nested ones are about a preset, or a file that went into it."""
    parser = etree.XMLParser(recover=not strict, resolve_entities=False)
    root = etree.fromstring(packet.strip(), parser) if packet.strip() else None
    values: dict[str, str] = {}
    for graph in root.iter(f"{RDF}RDF") if root is not None else ():
        for description in graph.iterchildren(etree.Element):
            values |= dict(description.items())
            values |= {one.tag: _xmp_value(one) for one in description.iterchildren(*XMP_FIELDS)}
    return {name: values[key] for key, name in reversed(XMP_FIELDS.items()) if values.get(key)}


def _xmp_value(element: etree._Element) -> str:
    items = sorted(element.iter(f"{RDF}li"), key=lambda item: item.get(XML_LANGUAGE) != "x-default")
    texts = [text for item in items or [element] if (text := "".join(item.itertext()).strip())]
    return element.get(f"{RDF}resource") or ", ".join(
        texts if XMP_FIELDS[element.tag] in LISTS else texts[:1]
    )


def _xmp(picture: Image.Image) -> Fields:
    return xmp_fields(picture.info["xmp"]) if "xmp" in picture.info else {}


def _exif(picture: Image.Image) -> Fields:
    if picture.format == "PNG" and "exif" not in picture.info:  # asking would decode it
        return {}
    exif, details = picture.getexif(), {}
    with suppress(*DAMAGE):
        details = exif.get_ifd(ExifTags.IFD.Exif)
    values = ((name, details.get(tag) or exif.get(tag)) for tag, name in reversed(EXIF_FIELDS.items()))
    fields = {name: text for name, value in values if value and (text := _tidy(_exif_text(value)))}
    if "make" not in fields:  # then no camera wrote it, and it only tells when the file was saved
        fields.pop("modified", None)
    return fields


def _exif_text(value: bytes | str) -> str:
    """Windows' own tags are UTF-16. Pillow reads the others as Latin-1."""
    if isinstance(value, bytes):
        return value.decode("utf-16-le", "replace")
    return _unmarked_text(str(value).encode("latin-1", "replace"))


def _iptc(picture: Image.Image) -> Fields:
    records = IptcImagePlugin.getiptcinfo(picture) or {}  # type: ignore[arg-type]
    values = {name: records[key] for key, name in IPTC_FIELDS.items() if records.get(key)}
    return {
        name: _unmarked_text(b", ".join(value) if isinstance(value, list) else value)
        for name, value in values.items()
    }


def _unmarked_text(content: bytes) -> str:
    """The Metadata Working Group's rule for EXIF and IPTC: what is valid UTF-8 is UTF-8."""
    with suppress(UnicodeError):
        return content.decode()
    return content.decode("cp1252", "replace")


def _png(picture: Image.Image) -> Fields:
    return {name: str(picture.info[key]) for key, name in PNG_FIELDS.items() if key in picture.info}
