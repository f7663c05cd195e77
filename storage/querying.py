"""A user's own SQL on a snapshot, with their marks and labels beside its tables."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import duckdb

from picsense.storage.database import Database, insert
from picsense.storage.errors import UsageError

USERS_TABLES = """
    CREATE TEMP TABLE marks ("set" VARCHAR, image VARCHAR, kept BOOLEAN);
    CREATE TEMP TABLE assigned_labels (image VARCHAR, label VARCHAR);
    CREATE TEMP VIEW labels AS
    SELECT id AS image, path, coalesce(assigned_labels.label, samples.label) AS label,
           samples.label AS original_label, split
    FROM images LEFT JOIN samples ON samples.image = id
    LEFT JOIN assigned_labels ON assigned_labels.image = coalesce(duplicate_of, id)
    WHERE coalesce(assigned_labels.label, samples.label, split) IS NOT NULL;
"""


@contextmanager
def answering(
    db: Database, query: str, marks: Mapping[str, list[object]], labels: Mapping[str, str]
) -> Iterator[duckdb.DuckDBPyRelation]:
    """The query's result. A read-only database would still let COPY write files, so only queries are run."""
    with db.cursor() as own:
        try:
            statements, types = own.extract_statements(query), duckdb.StatementType
            if [statement.type for statement in statements] == [types.MULTI]:  # as anything with a PIVOT is
                query = f"FROM ({statements[0].query.strip().removesuffix(';')}\n)"
            elif [statement.type for statement in statements] != [types.SELECT]:
                raise UsageError("The collection is read-only; give one query, such as SELECT * FROM images.")
            own.execute(USERS_TABLES)
            insert(own, "marks", marks)
            insert(own, "assigned_labels", {"image": list(labels), "label": list(labels.values())})
            yield own.sql(query)
        except duckdb.Error as error:
            raise UsageError(str(error).partition("\n\nLINE")[0].strip()) from error
