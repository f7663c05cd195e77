import pytest

from picsense import PicsenseError
from picsense.storage import batches
from picsense.storage.batches import BatchWriter, waiting_batches
from picsense.storage.database import column
from picsense.storage.draft import open_draft
from picsense.storage.records import Download, Outcome
from picsense.tasks.index.ingest import Intake
from picsense.tasks.index.plan import fix_features
from tests.samples import picture_bytes


@pytest.fixture
def draft(tmp_path):
    """With three batches waiting, of which the first two share a picture."""
    with open_draft(tmp_path, "test", {}) as draft, BatchWriter(draft.layout.inbox, "source") as writer:
        for contents in ([picture_bytes(0)], [picture_bytes(0), b"no picture"], [picture_bytes(1)]):
            writer.seal()
            for content in contents:
                writer.write(
                    Download(f"https://example.org/{len(content)}", draft.files.store(content), None)
                )
        writer.write(Outcome())
        writer.seal()
        yield draft


def test_a_picture_in_two_batches_is_described_once(draft):
    intake = Intake(draft)
    [paths] = waiting_batches(draft.layout.inbox)
    assert (len(paths), intake.take(paths), intake.pictures) == (3, [("source", Outcome())], 3)
    assert len(column(draft.db, "SELECT id FROM pictures")) == 2
    assert column(draft.db, "SELECT reason FROM undecodable") == ["not a picture"]
    assert not list(waiting_batches(draft.layout.inbox))


def test_a_backlog_comes_in_order_and_in_lots_of_bounded_size(draft, monkeypatch):
    [paths] = waiting_batches(draft.layout.inbox)
    monkeypatch.setattr(batches, "BATCH_BYTES", 1)
    assert list(waiting_batches(draft.layout.inbox)) == [[path] for path in paths]


def test_a_thumbnail_that_was_cut_short_is_made_again(draft):
    image = draft.files.store(picture_bytes(0))
    draft.files.store_thumbnail(image, b"\xff\xd8")
    Intake(draft).take(next(waiting_batches(draft.layout.inbox)))
    assert draft.files.thumbnail(image).read_bytes().endswith(b"\xff\xd9")


def test_features_stay_open_to_choice_when_the_model_fails_to_load(draft):
    def failing(_):
        raise PicsenseError("The model cannot be downloaded.")
        yield

    draft.set_setting("features", "neural")
    intake = Intake(draft)
    intake.describe = failing
    with pytest.raises(PicsenseError):
        intake.take(next(waiting_batches(draft.layout.inbox)))
    fix_features(draft, "paper")
    assert draft.setting("features") == "paper"
