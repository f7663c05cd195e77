"""What an export needs to know of the images that it might take."""

from collections.abc import Sequence
from dataclasses import dataclass

from picsense.storage.database import Database, among, column
from picsense.storage.records import OPTED_OUT


@dataclass(frozen=True, slots=True)
class Copy:
    id: str
    family: str
    """The id of the copy that is shown."""
    license: str
    flags: list[str]


def copies(db: Database, families: Sequence[str]) -> list[Copy]:
    """These images, and their copies that are not retired."""
    test, wanted = among(families)
    sql = f"""SELECT id, coalesce(duplicate_of, id) AS family, license, flags FROM catalogue
        WHERE family {test} AND (id = family OR NOT retired) ORDER BY id != family, id"""
    return [Copy(*row) for row in db.execute(sql, [wanted]).fetchall()]


def opted_out(db: Database) -> set[str]:
    """The retired images whose owners have opted out. A format 1 collection noted that of their pages."""
    sql = """SELECT id FROM (SELECT id, unnest(urls || pages) AS url FROM catalogue WHERE retired)
        SEMI JOIN (SELECT url FROM skips WHERE starts_with(reason, ?)) USING (url)"""
    return set(column(db, sql, OPTED_OUT))


def licenses_named(db: Database, name: str) -> list[str]:
    """The stated licences that are this one, in any version or jurisdiction that it leaves open."""
    sql = r"""SELECT license FROM (SELECT DISTINCT license FROM catalogue)
        WHERE starts_with(plain_name(license) || ' ', plain_name($1) || ' ')
           OR regexp_matches($1, '\d$') AND starts_with(plain_name(license), plain_name($1) || '-')"""
    return column(db, sql, name)


def has_labels(db: Database) -> bool:
    return bool(column(db, "SELECT 1 FROM samples WHERE label IS NOT NULL LIMIT 1"))


def main_topics(db: Database) -> dict[str, int]:
    return dict(db.execute("SELECT image, topic FROM topic_images WHERE main").fetchall())
