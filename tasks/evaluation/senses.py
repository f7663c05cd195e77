"""Fitting PSRC's regression, and what each stage and signal adds to a query's senses."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from statistics import fmean

import numpy as np

from picsense.tasks.evaluation.labels import LabelledQuery
from picsense.tasks.evaluation.scores import FOLDS, Figure, Findings, ari, coverage
from picsense.tasks.senses.assignment import assign, merge
from picsense.tasks.senses.ngd import ngd, phrase_distances
from picsense.tasks.senses.phrases import Phrases, find_phrases
from picsense.tasks.senses.properties import PROPERTIES, Properties
from picsense.tasks.senses.results import Results
from picsense.tasks.senses.salience import fit_salience, salience
from picsense.tasks.senses.senses import find_senses, labeller_of
from picsense.tasks.senses.spectral import group_phrases
from picsense.tasks.text.words import split_words
from picsense.tasks.vectors import NOISE, Floats, Indices, membership, renumbered, unit

SENSES_READ = 12  # results in later senses count as unassigned
TOP_PHRASES = 10


def fit_regression(queries: Sequence[LabelledQuery]) -> Findings:
    """A phrase's target is its best F1 against a labelled sense."""
    properties, targets = zip(*map(_examples, queries), strict=True)
    folds = range(min(FOLDS, len(queries)))
    trained = [[n for n in range(len(queries)) if n % FOLDS != fold] or [0] for fold in folds]
    learnt = [fit_salience([properties[n] for n in own], [targets[n] for n in own]) for own in trained]
    rankings = {
        "fitted, cross-validated": [salience(own, learnt[n % FOLDS]) for n, own in enumerate(properties)],
        **{
            f"{name.upper()} alone": [own[:, place] for own in properties]
            for place, name in enumerate(PROPERTIES)
        },
    }
    figures = [
        Figure(
            name,
            f"F1 of the top {TOP_PHRASES} phrases",
            fmean(map(_top_target, scores, targets, strict=True)),
        )
        for name, scores in rankings.items()
    ]
    held_out = [
        _whole(replace(query.results, salience_weights=learnt[n % FOLDS])) for n, query in enumerate(queries)
    ]
    figures += _scored("fitted, cross-validated", queries, held_out)
    return Findings(figures, {"salience_weights": fit_salience(properties, targets)})


def _examples(query: LabelledQuery) -> tuple[Floats, Floats]:
    candidates, senses = Properties.of(query.results), membership(query.gold)
    both = (candidates.holders @ senses.T).toarray()
    f1 = 2 * both / np.add.outer(candidates.holders.sum(axis=1), senses.sum(axis=1))
    return candidates.values, f1.max(axis=1)


def _top_target(scores: Floats, targets: Floats) -> float:
    return float(targets[np.argsort(-scores, kind="stable")[:TOP_PHRASES]].sum() / TOP_PHRASES)


def ablate_senses(queries: Sequence[LabelledQuery]) -> Findings:
    def words_only(results: Results) -> Results:
        return replace(results, query_free=None, looks=None, tags=None)

    methods: dict[str, Callable[[Results], Indices]] = {
        "picsense": _whole,
        "without picture vectors": lambda results: _whole(replace(results, looks=None, tags=None)),
        "without sentence or picture vectors": lambda results: _whole(words_only(results)),
        "without NGD": _staged(lambda _, phrases: _lines(phrases, 1 - phrases.centres @ phrases.centres.T)),
        "without K-lines": _staged(lambda _, phrases: phrases.centres),
        "without merging": _staged(
            lambda results, phrases: _lines(phrases, phrase_distances(results, phrases)), False
        ),
        "as published: PSRC, NGD, K-lines": lambda results: _published(words_only(results), True),
        "PSRC alone": lambda results: _published(words_only(results), False),
    }
    if all(query.results.looks is None for query in queries):
        del methods["without picture vectors"]
    found = {name: [method(query.results) for query in queries] for name, method in methods.items()}
    figures = [figure for name, labels in found.items() for figure in _scored(name, queries, labels)]
    for name, labels in found.items():
        if shares := [fmean(hits) for hits in map(_named_rightly, queries, labels, strict=True) if hits]:
            figures.append(Figure(name, "named rightly", fmean(shares)))
    return Findings(figures)


def _named_rightly(query: LabelledQuery, found: Indices) -> list[bool]:
    """By result: its sense's label has a term that only its true sense's description has."""
    results = query.results

    def terms(text: str) -> set[str]:
        return {entry.term for entry in results.lexicon.entries(split_words(text)) if entry.topical}

    clusters = [np.flatnonzero(found == number) for number in range(min(int(found.max()) + 1, SENSES_READ))]
    said = dict(enumerate(terms(label.text) for label in labeller_of(results)(results.names, clusters)))
    described = {sense: terms(text) for sense, text in zip(query.gold, query.descriptions, strict=True)}
    uses = Counter(term for own in (*described.values(), terms(" ".join(results.query))) for term in own)
    telling = {sense: {term for term in own if uses[term] == 1} for sense, own in described.items()}
    return [
        bool(telling[sense] & said.get(own, set()))
        for sense, own in zip(query.gold, found, strict=True)
        if sense != NOISE and telling[sense]
    ]


def _scored(method: str, queries: Sequence[LabelledQuery], found: Iterable[Indices]) -> list[Figure]:
    pairs = [
        (query.gold, np.where(own < SENSES_READ, own, NOISE))
        for query, own in zip(queries, found, strict=True)
    ]
    return [
        Figure(method, name, fmean(score(*pair) for pair in pairs))
        for name, score in (("ARI", ari), ("coverage", coverage))
    ]


def _whole(results: Results) -> Indices:
    phrases, labels = find_phrases(results), np.full(len(results), NOISE)
    for number, sense in enumerate(find_senses(results, phrases, phrase_distances(results, phrases))):
        labels[sense.members] = number
    return labels


def _lines(phrases: Phrases, distances: Floats) -> Floats:
    return unit(membership(group_phrases(distances)) @ phrases.centres)


def _staged(
    centres: Callable[[Results, Phrases], Floats], merging: bool = True
) -> Callable[[Results], Indices]:
    def method(results: Results) -> Indices:
        if not len(phrases := find_phrases(results)):
            return np.full(len(results), NOISE)
        labels = assign(results.vectors, centres(results, phrases))
        return merge(results.vectors, labels) if merging else labels

    return method


def _published(results: Results, grouped: bool) -> Indices:
    """A result goes to the group of phrases, or the phrase, with most salience among those that it holds."""
    if not len(phrases := find_phrases(results)):
        return np.full(len(results), NOISE)
    groups = group_phrases(ngd(phrases.shared, len(results))) if grouped else np.arange(len(phrases))
    votes = membership(groups).multiply(np.maximum(phrases.salience, 1e-3)) @ phrases.holders
    return renumbered(np.where(votes.any(axis=0), votes.argmax(axis=0), NOISE))
