import numpy as np
import pytest

from picsense import Collection, UsageError
from picsense.storage.draft import open_draft
from picsense.tasks.curation.likeness import LIKELY, likeness
from picsense.tasks.search.edits import owner_of, record_name
from picsense.tasks.search.query import parse
from picsense.tasks.vectors import unit
from tests.samples import captioned_table, draw, names


def test_marks_survive_a_better_copy_a_retirement_and_a_running_flow(build, tmp_path):
    for name in ("otter", "heron", "stoat"):
        draw(tmp_path / "in" / f"{name}.png", name)
    collection = build(tmp_path / "c", tmp_path / "in", features="paper")
    ids = dict(zip(names(collection), (image.id for image in collection.images()), strict=True))
    with open_draft(collection.folder, "run", {}):
        collection.sets["wild"].keep([ids["otter"], ids["heron"]])
        collection.sets["wild"].reject([ids["stoat"]])

    draw(tmp_path / "in" / "larger.png", "otter", (320, 240))
    (tmp_path / "in" / "heron.png").unlink()
    collection.run()
    reopened = Collection(collection.folder)
    marks = reopened.sets["wild"].marks()
    assert (names(reopened, marks.kept), names(reopened, marks.rejected)) == (["larger", "heron"], ["stoat"])
    assert reopened.export(tmp_path / "out", sets=["wild"]).images == 2
    reopened.sets["wild"].reject(marks.kept[:1])
    (tmp_path / "in" / "larger.png").unlink()
    reopened.run()
    assert set(reopened.sets["wild"].marks().rejected) == {ids["stoat"], ids["otter"]}
    assert reopened.sets["wild"].marks().kept == [ids["heron"]]


def test_undo_takes_changes_back_in_order(demo):
    first, second = demo.search("jaguar").images[:2]
    cats = demo.sets["cats"]
    cats.keep([first, second])
    cats.reject([second])
    cats.delete()
    assert (demo.undo(), cats.marks().rejected) == ("Deleted cats", [second])
    assert (demo.undo(), cats.marks().kept) == ("Rejected 1 image in cats", [first, second])
    assert (demo.undo(), list(demo.sets), demo.undo()) == ("Kept 2 images in cats", [], None)
    with pytest.raises(UsageError, match="no image absent"):
        cats.keep([first, "absent"])


def test_names_and_merges_survive_reclustering(prefect, demo, tmp_path):
    guitar = next(sense for sense in demo.search("jaguar").senses if "guitar" in sense.label)
    first, second = demo.topics()[:2]
    demo.edits.name_senses("jaguar", [guitar.label], "Fender")
    demo.edits.name_topics([first.id, second.id], "Both")
    assert demo.topics()[0].size == first.size + second.size

    demo.run(
        captioned_table(tmp_path / "more", [f"jaguar temple ruins {number}" for number in range(9)]),
        topics=12,
    )
    assert set(guitar.images) == set(
        next(s for s in demo.search("Jaguar -flag:blank").senses if s.label == "Fender").images
    )
    both = next(topic for topic in demo.topics() if topic.label == "Both")
    assert {first.images[0].id, second.images[0].id} <= {member.id for member in both.images}
    assert demo.image(first.images[0].id).topics[0].label == "Both"


def test_a_name_does_not_follow_one_stray_image(demo):
    cars, cats = (demo.search(f"jaguar {word}").images for word in ("car", "cat"))
    record_name(demo.journal, owner_of(parse("jaguar")), "mine", [[*cats, cars[0]]])
    assert "mine" in [sense.label for sense in demo.search("jaguar").senses]
    assert "mine" not in [sense.label for sense in demo.search("jaguar -animal").senses]


def test_results_show_as_thumbnails_and_convert_to_pandas(demo):
    demo.edits.name_topics([1], "<b>")
    result = demo.search("jaguar")
    assert result._repr_html_().count("data:image/jpeg") >= 36
    assert "&lt;b&gt;" in demo.topics()._repr_html_()
    assert set(result.to_pandas()["image"]) == set(result.images)
    assert len(demo.groups().to_pandas()) == demo.status().counts["images"]


def test_undoing_one_change_leaves_the_later_ones(demo):
    a, b, c = demo.search("jaguar").images[:3]
    cats = demo.sets["cats"]
    kept, renamed = cats.keep([a, b]), demo.edits.name_topics([1], "Mine")
    cats.reject([b, c])
    assert demo.undo(renamed) == "Renamed to Mine"
    demo.undo(kept)
    assert (cats.marks().kept, cats.marks().rejected, demo.edits.applied()) == ([], [b, c], [])
    with pytest.raises(UsageError, match="no change"):
        demo.undo(kept)
    demo.undo()
    assert list(demo.sets) == []


def test_keeping_a_sense_again_leaves_its_rejections(demo):
    sense, cats = demo.search("jaguar").senses[0].images, demo.sets["cats"]
    cats.keep(sense)
    cats.reject(sense[:2])
    cats.keep(sense)
    assert cats.marks().rejected == sense[:2]
    cats.keep(sense[:1])
    assert cats.marks().rejected == sense[1:2]
    cats.keep(sense, overrule=True)
    assert not cats.marks().rejected


def test_sets_are_renamed_merged_and_moved_between(demo):
    a, b, c, d = demo.search("jaguar").images[:4]
    demo.sets["one"].keep([a, b])
    demo.sets["one"].reject([c, d])
    demo.sets["two"].keep([c])
    with pytest.raises(UsageError, match="merge the two"):
        demo.sets["one"].rename("two")
    demo.sets["one"].rename("first")
    demo.sets["first"].move([a], "two")
    assert [(one.name, set(one.marks().kept)) for one in demo.sets] == [("first", {b}), ("two", {a, c})]
    demo.sets["first"].merge("two")
    [both] = (one.marks() for one in demo.sets)
    assert (set(both.kept), both.rejected) == ({a, b, c}, [d])


def test_names_and_bans_hold_for_every_inflection_and_go_one_by_one(demo):
    def labels():
        return {sense.label for sense in demo.search("jaguars").senses}

    before = labels()
    demo.edits.name_senses("jaguar", sorted(before)[:2], "Both")
    demo.edits.name_senses("Jaguars", ["Both"], "Pair")
    merge, name = demo.edits.applied("jaguars")
    assert (merge.merged, merge.label, name.merged, "Pair" in labels()) == (True, "Pair", False, True)
    demo.edits.take_back(name.id)
    assert "Both" in labels()
    demo.edits.take_back(merge.id)
    assert labels() == before

    demo.edits.ban("jaguar", "guitar")
    assert demo.edits.banned("jaguars") == ["guitar"]
    assert not any("guitar" in phrase.text for one in demo.search("jaguars").senses for phrase in one.phrases)
    demo.edits.ban("jaguars", "guitar", False)
    assert demo.edits.banned("jaguar") == []


@pytest.mark.parametrize(("others", "kinds"), [(1, {0}), (2, {0}), (10, {0, 1})])
def test_a_slip_brings_none_of_its_kind_but_a_second_kind_does(others, kinds):
    chance, kind = np.random.default_rng(0), np.repeat(np.arange(3), 30)
    vectors = unit(chance.normal(size=(3, 64))[kind] + 0.25 * chance.normal(size=(90, 64)))
    is_kept = np.isin(np.arange(90), [*range(22), *range(30, 30 + others)])
    likely = (likeness(vectors, is_kept, np.zeros(90, bool)) >= LIKELY) & ~is_kept
    assert (likely == (np.isin(kind, list(kinds)) & ~is_kept)).all()
