"""Why an address gave nothing."""

import re

from picsense.storage.records import Skip

_PASSING = re.compile(r"HTTP (?:5|429|408)|host busy|timed out|broke off|proxy failed")


class Refusal(Exception):  # noqa: N818
    """Its message is the reason that `picsense skipped` shows: a kind, then any detail after a colon."""

    def __init__(self, reason: str, *, gone: bool = False) -> None:
        super().__init__(reason)
        self.gone = gone

    @property
    def may_pass(self) -> bool:
        """Whether a later run may well fare better."""
        return bool(_PASSING.search(str(self)))

    def skip(self, url: str) -> Skip:
        return Skip(url, str(self), self.gone)


class Outage(Refusal):
    """A failure that may pass within seconds, so it is worth another try."""


class Silence(Refusal):
    """A deadline passed. Trying again is left to a later run."""
