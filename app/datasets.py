"""The methods of `Collection` that make, list and query datasets."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

from picsense.storage.errors import UsageError
from picsense.storage.exported import Export, ExportLog
from picsense.storage.journal import Journal
from picsense.storage.layout import Layout
from picsense.tasks.curation.sql import query_result

if TYPE_CHECKING:
    from pandas import DataFrame

    from picsense.tasks.export.plan import ExportPlan
    from picsense.tasks.export.write import ExportSummary
    from picsense.view import View

StrPath = str | os.PathLike[str]


class DatasetMethods:
    folder: Path
    journal: Journal

    @property
    def view(self) -> View:
        raise NotImplementedError

    def export(self, out: StrPath, manifest: StrPath | None = None, **settings: Any) -> ExportSummary:
        """Write a dataset or a gallery, or an earlier `manifest`'s again. Other keywords are `ExportSettings`'."""
        from picsense.flows.server import prefect_api
        from picsense.tasks.export.settings import ExportSettings

        if manifest and settings:
            raise UsageError(f"A repeated export has its manifest's settings; leave out {min(settings)}.")
        wanted = ExportSettings.checked(**settings)
        Layout(self.folder).published()
        with prefect_api():
            from picsense.flows.export import export

            earlier = Path(manifest).expanduser() if manifest else None
            return export(self.folder, Path(out).expanduser(), wanted, earlier)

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

    def sql(self, query: str) -> DataFrame:
        """Query the published snapshot, which is read-only, and the tables `marks` and `labels`."""
        with query_result(self.view.snapshot.db, self.journal, query) as result:
            return result.df()
