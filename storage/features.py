"""What was measured of pictures when they were decoded."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from picsense.storage.database import Database, staged
from picsense.storage.segments import Keys


def stored_features(db: Database, images: Sequence[str]) -> tuple[Keys, NDArray[np.float32]]:
    """These pictures' keys, in any order, and their 168 features."""
    with staged(db, {"id": list(images)}):
        table = db.sql("SELECT key_of(id), paper FROM pictures SEMI JOIN staged USING (id)").to_arrow_table()
    return table[0].to_numpy(), table[1].combine_chunks().flatten().to_numpy().reshape(len(table), -1)
