"""The licences that a search can be narrowed to, by Openverse's codes."""

from picsense.crawler.licenses import open_license

LICENSE_CODES = ("cc0", "pdm", "by", "by-sa", "by-nd", "by-nc", "by-nc-sa", "by-nc-nd")
_PUBLIC = {"CC0": "cc0", "Public": "pdm"}


def license_code(name: str) -> str | None:
    """For a licence in any spelling, whatever its version."""
    name = name.strip()
    if name.lower() in LICENSE_CODES:
        return name.lower()
    words = (open_license(name) or open_license(name.replace("-", " ")) or "").split()
    if not words:
        return None
    code = _PUBLIC.get(words[0]) or words[1].lower().replace("nd-nc", "nc-nd")
    return code if code in LICENSE_CODES else None
