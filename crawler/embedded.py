"""What a picture file says of itself, in XMP, EXIF, IPTC and PNG text."""

import re
import struct
from contextlib import suppress
from dataclasses import dataclass, field

from lxml import etree
from PIL import ExifTags, Image, IptcImagePlugin

from picsense.crawler.licenses import MAX_CREDIT_LENGTH, license_name, open_license

XMP_FIELDS = {
    "{http://purl.org/dc/elements/1.1/}description": "description",
    "{http://purl.org/dc/elements/1.1/}title": "title",
    "{http://purl.org/dc/elements/1.1/}subject": "keywords",
    "{http://purl.org/dc/elements/1.1/}creator": "author",
    "{http://purl.org/dc/elements/1.1/}rights": "rights",
    "{http://creativecommons.org/ns#}license": "license",
    "{http://ns.adobe.com/xap/1.0/rights/}WebStatement": "license",
    "{http://ns.adobe.com/xap/1.0/rights/}UsageTerms": "rights",
}
RDF_RESOURCE = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}resource"
EXIF_FIELDS = {
    ExifTags.Base.ImageDescription: "description",
    ExifTags.Base.XPTitle: "title",
    ExifTags.Base.XPComment: "description",
    ExifTags.Base.XPKeywords: "keywords",
    ExifTags.Base.Artist: "author",
    ExifTags.Base.Copyright: "rights",
}
IPTC_FIELDS = {
    (2, 120): "description",
    (2, 5): "title",
    (2, 25): "keywords",
    (2, 80): "author",
    (2, 116): "rights",
}
PNG_FIELDS = {"Description": "description", "Title": "title", "Author": "author", "Copyright": "rights"}
CAMERA_FILLER = re.compile(
    r"[A-Z ]*DIGITAL (?:STILL )?CAMERA|SONY DSC|DCIM\W.*|default|Created with (?:The )?GIMP"
)
IPTC_CHARSET, IPTC_UTF8 = (1, 90), b"\x1b%G"
FAULTY_METADATA = (OSError, ValueError, SyntaxError, TypeError, LookupError, struct.error)

Fields = dict[str, str]


@dataclass
class Said:
    texts: list[str] = field(default_factory=list)
    """The caption first."""
    license: str | None = None
    author: str | None = None

    @classmethod
    def of(cls, *sources: Fields) -> Said:
        """The first source to give a field wins."""
        if not any(sources):
            return cls()
        fields: Fields = {}
        for source in reversed(sources):
            fields |= {
                name: tidy
                for name, text in source.items()
                if (tidy := " ".join(text.replace("\0", " ").split()))
            }
        texts = (fields.get(name, "") for name in ("caption", "text", "description", "title", "keywords"))
        return cls(
            [text for text in dict.fromkeys(texts) if text and not CAMERA_FILLER.fullmatch(text)],
            license_name(fields.get("license", "")) or open_license(fields.get("rights", "")),
            fields.get("author", "")[:MAX_CREDIT_LENGTH] or None,
        )


def embedded_fields(picture: Image.Image) -> list[Fields]:
    """Faulty metadata is passed over."""
    found = []
    for reader in (_xmp, _iptc, _exif, _png):
        with suppress(*FAULTY_METADATA):
            found.append(reader(picture))
    return found


def xmp_fields(packet: bytes) -> Fields:
    parser = etree.XMLParser(recover=True, resolve_entities=False)
    root = etree.fromstring(packet, parser) if packet.strip() else None
    fields: Fields = {}
    for element in root.iter(etree.Element) if root is not None else ():
        fields |= {XMP_FIELDS[name]: text for name, text in element.items() if name in XMP_FIELDS}
        if name := XMP_FIELDS.get(element.tag):
            items = [text.strip() for text in element.itertext() if text.strip()]
            # Several keywords are all meant; several of anything else are translations.
            fields[name] = element.get(RDF_RESOURCE) or ", ".join(items if name == "keywords" else items[:1])
    return fields


def _xmp(picture: Image.Image) -> Fields:
    return xmp_fields(picture.info["xmp"]) if "xmp" in picture.info else {}


def _exif(picture: Image.Image) -> Fields:
    if picture.format == "PNG" and "exif" not in picture.info:  # asking would decode it
        return {}
    exif = picture.getexif()
    return {name: _exif_text(exif[tag]) for tag, name in EXIF_FIELDS.items() if tag in exif}


def _exif_text(value: bytes | str) -> str:
    """Windows' own tags are UTF-16. Pillow reads the others as Latin-1, but most programs write UTF-8."""
    if isinstance(value, bytes):
        return value.decode("utf-16-le", "replace")
    with suppress(UnicodeError):
        return str(value).encode("latin-1").decode()
    return str(value)


def _iptc(picture: Image.Image) -> Fields:
    records = IptcImagePlugin.getiptcinfo(picture) or {}  # type: ignore[arg-type]
    encoding = "utf-8" if records.get(IPTC_CHARSET) == IPTC_UTF8 else "cp1252"
    values = {name: records[key] for key, name in IPTC_FIELDS.items() if records.get(key)}
    return {
        name: (b", ".join(value) if isinstance(value, list) else value).decode(encoding, "replace")
        for name, value in values.items()
    }


def _png(picture: Image.Image) -> Fields:
    return {name: str(picture.info[key]) for key, name in PNG_FIELDS.items() if key in picture.info}
