import pytest

from picsense.storage.batches import BatchWriter, waiting_batches
from picsense.storage.database import column
from picsense.storage.draft import open_draft
from picsense.storage.inbox import Inbox
from picsense.storage.records import Download, Outcome, Skip
from picsense.tasks.intake.intake import Intake
from tests.samples import picture_bytes


@pytest.fixture
def draft(tmp_path):
    with open_draft(tmp_path, "test", {}) as draft:
        yield draft


@pytest.fixture
def inbox(draft):
    """With three batches, of which the first two share a picture."""
    inbox = Inbox.open(draft.layout, "source", {})
    with BatchWriter(inbox.folder, "source") as writer:
        writer.write(Skip("https://example.org/0", "HTTP 503"))
        writer.write(Skip("https://example.org/down", "timed out"))
        for number, contents in enumerate(
            [[picture_bytes(0)], [picture_bytes(0), b"no"], [picture_bytes(1)]]
        ):
            for content in contents:
                writer.write(Download(f"https://example.org/{number}", draft.files.store(content), None))
            writer.seal()
    return inbox


def test_a_picture_in_two_batches_is_described_once(draft, inbox):
    intake = Intake(draft)
    intake.describe(waiting_batches(inbox.folder))
    assert intake.described == 3
    assert len(column(draft.db, "SELECT id FROM pictures")) == 2
    assert column(draft.db, "SELECT reason FROM undecodable") == ["not a picture"]


def test_a_failure_that_a_resumed_reading_mended_is_no_skip(draft, inbox):
    reading = Intake(draft).commit(inbox, Outcome(), accept_losses=False)
    assert (reading.state, reading.unread) == ("partial", 1)
    assert column(draft.db, "SELECT url FROM skips") == ["https://example.org/down"]


def test_a_thumbnail_that_was_cut_short_is_made_again(draft, inbox):
    image = draft.files.store(picture_bytes(0))
    draft.files.store_thumbnail(image, b"\xff\xd8")
    Intake(draft).describe(waiting_batches(inbox.folder))
    assert draft.files.thumbnail(image).read_bytes().endswith(b"\xff\xd9")
