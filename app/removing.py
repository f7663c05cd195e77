"""The methods of `Collection` that take things down, and let them back in."""

import os
from typing import TYPE_CHECKING

from picsense.storage.attempts import check_begun
from picsense.storage.layout import Layout
from picsense.storage.removal import Removal, removals
from picsense.view import StrPath, Viewer

if TYPE_CHECKING:
    from picsense.tasks.intake.takedown import Takedown


class RemovalMethods(Viewer):
    def plan_removal(self, *targets: StrPath) -> Takedown:
        """A dry run of `remove`: the images that would go, and the sets and exports that hold them."""
        from picsense.tasks.intake.takedown import plan_takedown

        return plan_takedown(self.folder, [os.fspath(target) for target in targets])

    def remove(self, *targets: StrPath) -> int:
        """Delete sources, hosts or pictures for good, and return how many images went."""
        from picsense.flows.server import prefect_api

        check_begun(Layout(self.folder))
        with prefect_api():
            from picsense.flows.remove import remove

            return remove(self.folder, [os.fspath(target) for target in targets])

    def removals(self) -> list[Removal]:
        """The hosts and pictures that are kept out, the latest first."""
        return removals(self.view.snapshot.db)

    def lift_removals(self, *targets: StrPath) -> list[str]:
        """Let the next run bring these back, and return the removals that were lifted."""
        from picsense.tasks.intake.takedown import lift_removals

        return lift_removals(self.folder, [os.fspath(target) for target in targets])
