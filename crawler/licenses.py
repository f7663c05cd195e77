"""One spelling for each Creative Commons licence, however a page or file states it."""

import re

MAX_CREDIT_LENGTH = 300
DASH = r"[\s_\-‐-―−]+"
GAP = f"(?:{DASH})?"
PUBLIC_DOMAIN = re.compile(
    r"creativecommons\.org/(?:publicdomain/mark|licenses/publicdomain)|\bpublic domain\b", re.IGNORECASE
)
ZERO = re.compile(rf"creativecommons\.org/publicdomain/zero|\bCC(?:{DASH})?0\b", re.IGNORECASE)
# Openverse names a licence by its bare code, such as "by-sa"; version 1.0 has "by-nd-nc".
ATTRIBUTION = re.compile(
    rf"(?:creativecommons\.org/licenses/|\bCC{DASH}|^(?=by(?:-(?:nc|nd|sa))*$))(by(?:{DASH}(?:nc|nd|sa)){{0,2}})(?![a-z])"
    rf"(?:(?:/|{DASH})v?(\d\.\d)(?:(?:/|{DASH})(igo|scotland|[a-z]{{2}})(?![\w.]\w|\w))?)?",
    re.IGNORECASE,
)
SPELT_OUT = re.compile(
    rf"(?:Creative{DASH}Commons{DASH}Attribution|^Attribution(?={DASH}(?:Non|No|Share|Licen|\d)))"
    rf"((?:(?:{DASH})(?:Non{GAP}Commercial|No{GAP}Deriv[a-z]*(?:{DASH}Works)?|Share{GAP}Alike))*)",
    re.IGNORECASE,
)
TERMS = {"commercial": "NC", "deriv": "ND", "alike": "SA"}
# The places for which Creative Commons ported its licences, up to version 3.0.
PORTS = """am ar at au az be bg br ca ch cl cn co cr cz de dk ec ee eg es fi fr ge gr gt hk hr hu ie igo il in it jp kr
lu mk mt mx my nl no nz pe ph pl pr pt ro rs scotland se sg si th tw ug uk us ve vn za"""
OTHER_GRANTS = re.compile(
    r"""\b(?:GFDL|[AL]?GPL|GNU\ (?:Free|General|Lesser)|MIT\ Licen[cs]e|BSD|Apache[\s-](?:Licen[cs]e|2)|WTFPL|ODbL|OGL
    |Open\ Government\ Licen[cs]e|Free\ Art\ Licen[cs]e|Licence\ (?:Art\ Libre|Ouverte)|Copyrighted\ free\ use
    |No\ (?:known\ copyright\ )?restrictions|United\ States\ Government\ Work|(?:Unsplash|Pexels|Pixabay)\ Licen[cs]e
    )(?:v\d)?\b|^(?:MIT|FAL|PD|PDM|Attribution)$|^PD-|rightsstatements\.org/\w+/NoC-US""",
    re.IGNORECASE | re.VERBOSE,
)
DENIAL = re.compile(r"all rights reserved|(?:\bnot|n['’]t)\b[^.;]{0,30}(?:public domain|\bCC)", re.IGNORECASE)


def open_license(text: str) -> str | None:
    """The short name, such as "CC BY-SA 4.0", of the open licence that a text or address grants."""
    if DENIAL.search(text):
        return None
    if found := ATTRIBUTION.search(SPELT_OUT.sub(_abbreviated, text)):
        return " ".join(filter(None, ("CC", re.sub(DASH, "-", found[1].upper()), found[2], _port(found))))
    if ZERO.search(text):
        return "CC0 1.0"
    return "Public domain" if PUBLIC_DOMAIN.search(text) else None


def license_name(statement: str) -> str | None:
    """A stated licence: by its short name where it has one, and otherwise as it was stated."""
    return open_license(statement) or statement.strip()[:MAX_CREDIT_LENGTH] or None


def grants_reuse(statement: str) -> bool:
    """Whether a stated licence is one that lets others use the picture, on its conditions."""
    return bool(open_license(statement) or (OTHER_GRANTS.search(statement) and not DENIAL.search(statement)))


def _abbreviated(name: re.Match[str]) -> str:
    return "-".join(["CC BY", *(code for word, code in TERMS.items() if word in name[1].lower())])


def _port(found: re.Match[str]) -> str | None:
    """In running text, the "in" of "CC BY 2.0 in Paris" is no jurisdiction."""
    port = found[3] or ""
    is_word = (
        port.islower() and found.string[found.start(3) - 1].isspace() and found.string[found.end() :].strip()
    )
    return port.upper() if port.lower() in PORTS.split() and found[2] != "4.0" and not is_word else None
