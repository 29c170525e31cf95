"""Fit the classifier of questions to the catalogue. Run it after changing the examples or the lexicon.

It needs scikit-learn. With --held-out it leaves a fifth of the examples out, lists those that it then gets wrong,
and writes nothing.
"""

import argparse
import gzip
import json
import random
from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from archmate.conversation.model import Term
from archmate.conversation.understanding.accounting import entry_of
from archmate.conversation.understanding.classifier import FITTED, WEIGHT_STEP, Fitted, scale_of
from archmate.conversation.understanding.examples import digest, labelled_examples, own_examples
from archmate.conversation.understanding.features import features_of, symbol_of
from archmate.conversation.understanding.kinds import kinds

VARIANTS = 5
INVERSE_PENALTY = 150
MIN_WEIGHT = 0.25
MIN_ROWS = 4
MIN_KINDS_OF_A_COMMON_WORD = 7
MANY = 150
ANY_CONTEXT = ("", "result", "findings", "items", "request", "rules")
OTHER_READINGS = ("type", "function", "module", "service", "package", "table", "entity", "library", "path")


def varied(terms, has_verb, chance):
    """The example as another person might put it about another repository, whose names may be everyday words."""
    share_plain, share_reworded = chance.choice((0, 0.5, 1)), chance.choice((0.1, 0.5))
    for term in terms:
        symbol, roll = symbol_of(term), chance.random()
        other_readings = dict.fromkeys(chance.sample(OTHER_READINGS, chance.choice((0, 0, 1, 2))), "")
        if symbol == "name" and term.text.startswith("<"):
            value = "plain" if roll < share_plain else "absent" if roll > 0.85 else ""
            yield Term("name", value, "" if value == "plain" else "Name", term.readings | other_readings)
        elif symbol in ("word", "plain") and roll < 0.08:
            yield Term("name", "plain", term.text, other_readings)
        elif term.concept in ("relation:uses", "relation:calls", "relation:depends") and has_verb and roll < 0.25:
            yield Term("word", "", "")
        elif symbol != "name" and chance.random() < share_reworded:
            yield replace(term, text="")
        else:
            yield term


def row(terms):
    features = features_of(terms)
    return dict.fromkeys(sorted(features), scale_of(len(features)))


def fit(examples):
    chance, rows, labels = random.Random(0), [], []
    for kind, _, terms in examples:
        has_verb = kind in ("users", "used", "depends or not")
        rows += [row(terms), *(row(list(varied(terms, has_verb, chance))) for _ in range(VARIANTS))]
        labels += [kind] * (1 + VARIANTS)
    counts = Counter(feature for features in rows for feature in features)
    vectorizer = DictVectorizer(dtype=np.float32).fit(
        [{name: 1 for name, count in counts.items() if count >= MIN_ROWS}]
    )
    sizes = Counter(labels)
    shares = {kind: (len(labels) / len(sizes) / size) ** 0.5 for kind, size in sizes.items()}
    model = LogisticRegression(C=INVERSE_PENALTY, fit_intercept=False, class_weight=shares, max_iter=150, tol=1e-5)
    matrix = vectorizer.transform(rows)
    matrix.indices, matrix.indptr = matrix.indices.astype(np.int32), matrix.indptr.astype(np.int32)
    return vectorizer, model.fit(matrix, labels)


def vocabularies():
    """A concept of the lexicon means something, so one example does not show that it is idle."""
    counts = defaultdict(Counter)
    for kind in kinds().values():
        for _, terms in own_examples(kind):
            spares = [spare for _, _, spare in kind.fillings(terms, None, ANY_CONTEXT)]
            counts[kind.name].update({entry_of(terms[at]) for at in min(spares, key=len, default=())})
    found = {
        name: {entry for entry, count in own.items() if count > (":" in entry and own.total() > MANY)}
        for name, own in counts.items()
    }
    holders = Counter(entry for entries in found.values() for entry in entries)
    common = {
        entry
        for entry, count in holders.items()
        if count >= MIN_KINDS_OF_A_COMMON_WORD and entry.split(":")[0] not in ("kind", "relation")
    }
    return {name: sorted(entries | common) for name, entries in found.items() if kinds()[name].forms}


def show_held_out(examples):
    random.Random(0).shuffle(examples)
    held, learnt = examples[: len(examples) // 5], examples[len(examples) // 5 :]
    vectorizer, model = fit(learnt)
    table = model.predict_proba(vectorizer.transform([row(terms) for _, _, terms in held]))
    wrong = [
        (kind, text, odds)
        for (kind, text, _), odds in zip(held, table, strict=True)
        if model.classes_[odds.argmax()] != kind
    ]
    for kind, text, odds in sorted(wrong, key=lambda miss: -miss[2].max()):
        print(f"{odds.max():.2f} {model.classes_[odds.argmax()]}, not {kind}: {text}")
    print(f"{1 - len(wrong) / len(held):.1%} of {len(held)} right")


def write(examples):
    vectorizer, model = fit(examples)
    weights = {
        feature: " ".join(
            f"{kind} {round(column[kind] / WEIGHT_STEP)}" for kind in np.flatnonzero(abs(column) > MIN_WEIGHT)
        )
        for feature, column in zip(vectorizer.feature_names_, model.coef_.T, strict=True)
    }
    weights = {feature: steps for feature, steps in weights.items() if steps}
    fitted = Fitted(digest(), model.classes_.tolist(), weights, vocabularies())
    FITTED.write_bytes(gzip.compress(json.dumps(fitted._asdict(), ensure_ascii=False).encode(), mtime=0))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--held-out", action="store_true")
    (show_held_out if parser.parse_args().held_out else write)(list(labelled_examples()))
