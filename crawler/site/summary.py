"""What a run's summary says about a site."""

from dataclasses import dataclass

from picsense.crawler.downloads import Downloads
from picsense.crawler.http.refusal import Refusal
from picsense.crawler.job import Scope
from picsense.crawler.output import Output
from picsense.crawler.site.frontier import Frontier
from picsense.storage.records import Outcome

ARCHIVE_IT = "save it as a WACZ with a browser-based archiver, and give that file"
SCRIPTED_SHARE = 0.2  # of its pages; any site has a few that are short and have a script
MENDS = {
    "robots.txt": "Only the site's owner can change that; ask them, or use another source.",
    "not loopback": "Unset it to crawl other hosts.",
    "private address": "Add that option if you trust the host.",
    "bad certificate": "If a private authority signed it, name that authority's file in SSL_CERT_FILE.",
    "proxy failed": "Check HTTPS_PROXY, HTTP_PROXY and ALL_PROXY.",
    "HTTP 407": "Give your proxy's variable its user name and password.",
    "HTTP 401": f"If the site needs a login, {ARCHIVE_IT}.",
    "HTTP 403": f"If the site needs a login, {ARCHIVE_IT}.",
}


def unreadable(source: str, reason: str) -> Outcome:
    mend = MENDS.get(reason.partition(":")[0], "Check the address, or try again later.")
    return Outcome(f"Could not read {source} ({reason}). {mend}", worth_retrying=Refusal(reason).may_pass)


@dataclass
class Tally:
    pages: int = 0
    embedded: int = 0
    scripted: int = 0
    """Pages that seem to be drawn by their scripts."""
    outside: bool = False
    """Whether any link led out of the scope."""

    def notes(self, scope: Scope, frontier: Frontier, downloads: Downloads, output: Output) -> list[str]:
        notes = downloads.notes()
        if frontier.overflowed or (frontier.queue and self.pages >= scope.max_pages):
            notes.append(
                f"Stopped at {self.pages:,} pages. To go on, run it again with a higher --max-pages; "
                "if the site makes endless links, as calendars do, leave those out with --exclude."
            )
        if frontier.too_deep:
            notes.append(f"Stopped {scope.depth} links deep. To go on, run it again with a higher --depth.")
        if is_bare := not (downloads.taken or self.embedded):
            notes.append(self._why_no_pictures(frontier, output))
        if not scope.render and (is_bare or self.scripted > SCRIPTED_SHARE * self.pages):
            notes.append("If JavaScript draws the site's pictures, run it again with --render.")
        return notes

    def _why_no_pictures(self, frontier: Frontier, output: Output) -> str:
        causes = [f"Read {self.pages:,} page{'s' * (self.pages != 1)} but found no pictures."]
        if reason := output.commonest_skip():
            causes.append(f'The commonest reason to skip an address was "{reason}".')
        if self.outside:
            causes.append(f"Links outside {frontier.folder}, or outside your patterns, were not followed.")
        return " ".join(causes)
