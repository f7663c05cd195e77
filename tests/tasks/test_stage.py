from dataclasses import dataclass, replace

import pytest

from picsense.storage.draft import open_draft
from picsense.storage.provenance import RECORDS, revise
from picsense.tasks.stage import Stage


@dataclass(frozen=True)
class Parameters:
    seed: int = 0


def test_a_stage_runs_when_an_input_its_version_or_its_parameters_change(tmp_path):
    log, names = [], []

    def stage(name, inputs, parameters=Parameters):
        def update(work):
            log.append((name, *sorted(work.changed)))
            return {}

        return Stage(name, update, inputs, [name], 1, parameters, lambda _: log.append(f"reset {name}"))

    def bring_up_to_date(*stages):
        log.clear()
        for one in stages:
            if work := one.pending(draft):
                one.run(work)
        return log

    def user_names(_):
        return names

    first, second = stage("first", [RECORDS]), stage("second", ["first", user_names])
    with open_draft(tmp_path, "test", {}) as draft:
        assert bring_up_to_date(first, second) == [("first", RECORDS), ("second", "first", "user_names")]
        assert bring_up_to_date(first, second) == []
        names.append("Birds")
        assert bring_up_to_date(first, second) == [("second", "user_names")]
        revise(draft, RECORDS)
        assert bring_up_to_date(first, second) == [("first", RECORDS), ("second", "first")]
        newer = replace(first, version=2)
        assert bring_up_to_date(newer, second) == ["reset first", ("first", RECORDS), ("second", "first")]

        draft.set_setting("seed", 7)
        with pytest.raises(ZeroDivisionError):
            bring_up_to_date(replace(newer, update=lambda work: 1 / (work.parameters.seed - 7)))
        assert log == ["reset first"]
        assert bring_up_to_date(newer) == [("first", RECORDS)]  # what it did before it failed is kept
