"""The methods of `Collection` that audit, make, list and query datasets."""

from collections.abc import Collection, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from picsense.storage.errors import UsageError
from picsense.storage.exported import Export, ExportLog
from picsense.storage.layout import Layout
from picsense.tasks.curation.sql import query_result
from picsense.view import StrPath, Viewer

if TYPE_CHECKING:
    from pandas import DataFrame

    from picsense.storage.snapshots import Snapshot
    from picsense.tasks.audit.report import Audit
    from picsense.tasks.audit.review import Review
    from picsense.tasks.export.plan import ExportPlan
    from picsense.tasks.export.settings import ExportSettings
    from picsense.tasks.export.write import ExportSummary


class DatasetMethods(Viewer):
    _review: Review | None = None

    def export(self, out: StrPath, manifest: StrPath | None = None, **settings: Any) -> ExportSummary:
        """Write a dataset or a gallery, or an earlier `manifest`'s again. Other keywords are `ExportSettings`'."""
        from picsense.flows.server import is_watched, prefect_api
        from picsense.tasks.export.settings import ExportSettings

        if manifest and settings:
            raise UsageError(f"A repeated export has its manifest's settings; leave out {min(settings)}.")
        wanted = ExportSettings.checked(**settings)
        Layout(self.folder).published()
        out, earlier = Path(out).expanduser(), Path(manifest).expanduser() if manifest else None
        if not is_watched():  # a temporary server would take far longer than most exports, and nobody sees it
            return _export_directly(self.view.snapshot, out, wanted, earlier)
        with prefect_api():
            from picsense.flows.export import export

            return export(self.folder, out, wanted, earlier)

    def plan_export(self, **settings: Any) -> ExportPlan:
        """What `export` would write and leave out."""
        from picsense.tasks.export.plan import Planner
        from picsense.tasks.export.selection import Selection
        from picsense.tasks.export.settings import ExportSettings

        selection = Selection(self.view.snapshot, self.journal, ExportSettings.checked(**settings))
        return Planner(selection).make().outline()

    def exports(self) -> list[Export]:
        """What has been exported, the latest first."""
        return ExportLog(self.folder).exports()

    def audit(
        self,
        accept: Iterable[str] = (),
        refuse: Iterable[str] = (),
        accept_above: float | None = None,
        refuse_above: float | None = None,
        kinds: Collection[str] = (),
        decided: bool = False,
    ) -> Audit:
        """A labelled dataset's faults, after any decisions. Those that are `decided` are listed only if asked for.

        `accept` and `refuse` take findings' keys. The scores then apply to the open findings.
        With `kinds`, only those are decided by score, and listed.
        """
        review, kinds = self.review, [kinds] if isinstance(kinds, str) else kinds
        above = {
            said: review.above(score, kinds)
            for said, score in ((True, accept_above), (False, refuse_above))
            if score is not None
        }
        named = {True: review.keys(accept), False: review.keys(refuse)}
        if len(above) > 1 or set(named[True]) & set(named[False]):
            raise UsageError("That would both accept and refuse a finding; choose one.")
        for said, keys in named.items():
            if keys := [*keys, *(key for key in above.get(said, ()) if key not in named[not said])]:
                review.decide(keys, said)
        return review.report(decided, kinds)

    @property
    def review(self) -> Review:
        """The audit, which is kept until the collection or its labels change."""
        from picsense.tasks.audit.review import Review

        snapshot = self.view.snapshot
        if not (self._review and self._review.is_current(snapshot)):
            self._review = Review(snapshot, self.journal)
        return self._review

    def sql(self, query: str) -> DataFrame:
        """Query the published snapshot, which is read-only, and the tables `marks` and `labels`."""
        with query_result(self.view.snapshot.db, self.journal, query) as result:
            return result.df()


def _export_directly(
    snapshot: Snapshot, out: Path, settings: ExportSettings, manifest: Path | None
) -> ExportSummary:
    from rich.console import Console

    from picsense.flows.bars import bar
    from picsense.tasks.export.destination import check_replaceable
    from picsense.tasks.export.write import Contents, write_export

    check_replaceable(out := out.resolve())
    contents = Contents.repeated(snapshot, manifest) if manifest else Contents.selected(snapshot, settings)
    with bar(Console(stderr=True), "Export", len(contents.table.records)) as report:
        return write_export(contents, out, report)
