"""A short label for each topic: the phrases that its images' passages hold and other topics' do not."""

from collections.abc import Mapping, Sequence
from difflib import SequenceMatcher

import numpy as np

from picsense.tasks.senses.phrases import fluency
from picsense.tasks.senses.results import Results
from picsense.tasks.text.candidates import FEW_RESULTS, Candidates
from picsense.tasks.text.lexicon import Lexicon, term_keys
from picsense.tasks.text.passages import Passages
from picsense.tasks.text.words import BREAK, split_words

SECOND_PHRASE = 0.45  # of the first one's merit
LONGEST_LABEL = 40

Ranked = list[tuple[float, str]]


def ranked_phrases(
    passages: Sequence[Sequence[str]], lexicon: Lexicon, ownership: Mapping[str, float]
) -> Ranked:
    """(merit, text), best first. `ownership` is, by stem, the share of a term's weight that lies in this topic."""
    results = Results([], [], Passages.read(passages, lexicon), lexicon)
    candidates = Candidates.find(results.tokens, most_share=1.0)
    words = list({word for passage in passages for word in passage} - {BREAK})
    owned = np.zeros(len(results.tokens.asked))
    terms = results.tokens.terms.find(term_keys(lexicon.codes(words)))
    owned[terms] = [ownership.get(stem, 1e-3) for stem in lexicon.terms(words)]
    shares = candidates.holders.sum(axis=1) / len(results)
    merits = shares * owned[candidates.terms].max(axis=1, initial=0) * fluency(results, candidates)
    best = np.argsort(-merits, kind="stable")[: min(20, np.count_nonzero(merits))]
    if not len(best) and len(passages) > FEW_RESULTS:  # no two share a word, so name a few examples
        return ranked_phrases([passage for passage in passages if passage][:FEW_RESULTS], lexicon, ownership)
    return [(float(merits[number]), candidates.text(number)) for number in best]


def distinct_labels(rankings: Sequence[Ranked], lexicon: Lexicon) -> list[str]:
    """A phrase goes to the topic for which it has most merit. A topic left with none gets no label."""
    labels, taken = [""] * len(rankings), set[frozenset[str]]()
    for number in sorted(
        range(len(rankings)), key=lambda number: [-merit for merit, _ in rankings[number][:1]]
    ):
        chosen: list[tuple[float, str, frozenset[str]]] = []
        for merit, text in rankings[number]:
            stems = frozenset(lexicon.terms(split_words(text)))
            if stems not in taken and (not chosen or _adds_to(chosen[0], merit, text, stems)):
                chosen.append((merit, text, stems))
            if len(chosen) == 2:
                break
        taken.update(stems for _, _, stems in chosen[:1])
        labels[number] = ", ".join(text for _, text, _ in chosen)
    return labels


def _adds_to(
    first: tuple[float, str, frozenset[str]], merit: float, text: str, stems: frozenset[str]
) -> bool:
    """ "European" adds nothing to "Europe", nor "women" to "woman", although their stems differ."""
    repeats = any(
        one[:5] == other[:5] or SequenceMatcher(None, one, other).ratio() > 0.75
        for one in stems
        for other in first[2]
    )
    return merit >= SECOND_PHRASE * first[0] and len(first[1] + text) <= LONGEST_LABEL and not repeats
