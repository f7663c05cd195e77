"""Where in a web archive each picture lies."""

from collections import defaultdict
from collections.abc import Sequence

from picsense.storage.database import Database, rows
from picsense.storage.records import Capture


def captures_of(db: Database, ids: Sequence[str]) -> defaultdict[str, list[Capture]]:
    """Each image's captures, oldest first."""
    sql = """SELECT DISTINCT * EXCLUDE (source) FROM captures
        WHERE image IN (SELECT unnest(string_split(?, ' '))) ORDER BY time, url, archive, "offset"
    """
    found = defaultdict(list)
    for row in rows(db, sql, " ".join(ids)):
        found[row.pop("image")].append(Capture(**row))
    return found
