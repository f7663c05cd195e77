"""Why an address gave nothing."""

from picsense.storage.records import Skip


class Refusal(Exception):  # noqa: N818
    """Its message is the reason that `picsense skipped` shows: a kind, then any detail after a colon."""

    def __init__(self, reason: str, *, gone: bool = False) -> None:
        super().__init__(reason)
        self.gone = gone

    def skip(self, url: str) -> Skip:
        return Skip(url, str(self), self.gone)


class Outage(Refusal):
    """A failure that may pass within seconds, so it is worth another try."""


class Silence(Refusal):
    """A deadline passed. Trying again is left to a later run."""
