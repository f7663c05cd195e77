from picsense.storage.draft import open_draft
from picsense.storage.progress import ProgressNote, read_progress


def test_a_total_shows_as_soon_as_it_is_known(tmp_path):
    with open_draft(tmp_path, "run", {}) as draft:
        note = ProgressNote(draft.layout)
        note.write("Embed pictures", 0, None)
        note.write("Embed pictures", 0, 1579)
        assert read_progress(draft.layout).total == 1579
