"""Running an experiment by name."""

from pathlib import Path

from picsense.storage import catalogue, postings
from picsense.tasks.choices import Experiment, Features
from picsense.tasks.evaluation.effort import compare_effort
from picsense.tasks.evaluation.groups import ablate_groups
from picsense.tasks.evaluation.labels import entries_by_label, labelled_queries, single_labels
from picsense.tasks.evaluation.scores import Findings
from picsense.tasks.evaluation.senses import ablate_senses, fit_regression
from picsense.tasks.evaluation.topics import compare_topics
from picsense.tasks.evaluation.weights import learn_block_weights
from picsense.tasks.topics.reading import read_evidence
from picsense.tasks.upgrade import open_snapshot

ON_RESULTS = {"salience": fit_regression, "senses": ablate_senses, "effort": compare_effort}


def run_experiment(experiment: Experiment, labels: Path, collection: Path, features: Features) -> Findings:
    if experiment in ON_RESULTS:
        return ON_RESULTS[experiment](labelled_queries(labels, features))
    snapshot = open_snapshot(collection)
    by_label = entries_by_label(snapshot.db, labels)
    if experiment == "weights":
        return learn_block_weights(snapshot, by_label)
    shown = postings.shown_entries(snapshot.db)
    evidence = read_evidence(snapshot.db, shown)
    gold = single_labels(by_label, postings.entry_count(snapshot.db))[shown]
    if experiment == "topics":
        return compare_topics(evidence, gold)
    return ablate_groups(evidence.looks, catalogue.paper_features(snapshot.db), gold)
