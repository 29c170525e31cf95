"""Made-up routing jobs of many shapes, from which the router learns how far to trust itself."""

import random
import re
from collections import defaultdict
from typing import NamedTuple

from archmate.functions.intents import function_routes, off_topic_examples
from archmate.routing.route import Route

ROUTE_COUNTS = (1, 2, 2, 3, 4, 5, 7, 10, 10, 10, 10, 15, 20, 50)
EXAMPLE_COUNTS = (0, 1, 2, 3, 5, 5, 8, 10, 10, 10, 10, 15, 20, 40)
LANGUAGES = ("Python", "Java", "Rust", "Kotlin", "Swift", "PHP", "C++")
OTHER_SUBJECTS = [
    *[(name, name.lower()) for name in ("Elixir", "Clojure", "Groovy", "Fortran", "Cobol", "Zig", "OCaml", "Bash")],
    *[(name, name) for name in ("C#", "R", "Crystal", "Racket", "Scheme")],
    *[(f"{name}lang", name) for name in ("Io", "Nim", "Red", "Do")],
    *[(f"{name}.js", name) for name in ("Node", "Ember")],
]


class Episode(NamedTuple):
    routes: list[Route]
    off_topic: list[str]
    requests: list[tuple[str, str | None]]
    outside_share: float = 0.2
    weight: float = 1.0


def read_labelled(path):
    texts = defaultdict(list)
    for line in path.read_text(encoding="utf-8").splitlines():
        if line and not line.startswith("#"):
            label, text = line.split("\t")
            texts[label].append(text)
    return dict(texts)


def episodes_of(sets, experts, neighbours_in):
    """The episodes of each data set, under its name. `neighbours_in(intents)` lists each intent's nearest."""
    chance = random.Random(0)
    for name, intents in sets.items():
        neighbours = neighbours_in(intents)
        variants = [chance.choice((_whole, _whole, _narrow, _broad))(intents, neighbours, chance) for _ in range(300)]
        yield name, [_from_intents(variant, chance) for variant in variants]
    others = [text for intents in sets.values() for texts in intents.values() for text in texts]
    off_topic = experts.pop("none")
    yield "experts", [_from_experts(experts, off_topic, others, chance) for _ in range(400)]
    yield "functions", [_from_functions(experts, chance) for _ in range(40)]


def _whole(intents, neighbours, chance):
    return intents


def _narrow(intents, neighbours, chance):
    """One small domain, where even the requests that fit no route are much like the examples."""
    return {name: intents[name] for name in neighbours[chance.choice([*intents])][: chance.choice((9, 15, 20))]}


def _broad(intents, neighbours, chance):
    """Routes that each cover several related intents."""
    merged, free = {}, set(intents)
    for name in _shuffled(intents, chance):
        if name in free:
            members = [other for other in neighbours[name][:8] if other in free][: chance.choice((2, 3, 5))]
            merged[name] = [text for member in members for text in intents[member]]
            free -= set(members)
    return merged


def _from_intents(intents, chance):
    names = _shuffled(intents, chance)
    count = min(chance.choice(ROUTE_COUNTS), len(names) * 2 // 3)
    usual, uneven, plain_names = chance.choice(EXAMPLE_COUNTS), chance.random() < 0.2, chance.random() < 0.5
    routes, inside = [], []
    for number, name in enumerate(names[:count]):
        texts = _shuffled(intents[name], chance)
        size = min(chance.choice(EXAMPLE_COUNTS) if uneven else usual, len(texts) - 5, 600 // count)
        described = size == 0 or (plain_names and chance.random() < 0.3)
        description = f"Questions about {name.replace('_', ' ')}" if described else ""
        routes.append(Route(name if plain_names else f"route{number}", description, texts[:size]))
        inside += [(text, routes[-1].name) for text in texts[size:]]
    outside = _shuffled([text for name in names[count:] for text in intents[name]], chance)
    off_topic = outside[-chance.choice((5, 20, 50)) :] if chance.random() < 0.1 else []
    requests = _shuffled(inside, chance)[:80] + [(text, None) for text in outside[:40]]
    return Episode(routes, off_topic, requests, outside_share=0.2 if usual else 0.35)


def _renamed(experts, chance):
    """Half of the time, an expert on a programming language turns into one on another subject."""
    renamed = {}
    for (name, texts), (subject, short) in zip(experts.items(), _shuffled(OTHER_SUBJECTS, chance), strict=False):
        if name in LANGUAGES and chance.random() < 0.5:
            mention = re.compile(re.escape(name), re.IGNORECASE)
            renamed[subject] = [
                mention.sub(subject if text.startswith("= ") else chance.choice((subject, short)), text)
                for text in texts
                if mention.search(text)
            ]
        else:
            renamed[name] = texts
    return renamed


def _from_experts(experts, off_topic, others, chance):
    experts = _renamed(experts, chance)
    names = _shuffled(experts, chance)
    count = chance.choice((1, 2, 2, 3, 4, 6))
    routes, inside = _described(experts, names[:count], chance)
    near = [text for name in names[count:] for text in experts[name] if not text.startswith("= ")]
    outside = chance.sample(near, 20) + chance.sample(off_topic, 20) + chance.sample(others, 20)
    # Everyday words that are spelt like the start of a subject.
    starts = tuple(f" {route.name[:size].lower()}{end}" for route in routes for size, end in ((2, " "), (4, "")))
    outside += [text for text in chance.sample(others, 3000) if any(start in text for start in starts)][:10]
    return Episode(routes, [], inside + [(text, None) for text in outside], outside_share=0.35, weight=0.8)


def _described(experts, names, chance):
    routes, requests = [], []
    for name in names:
        description = chance.choice([text[2:] for text in experts[name] if text.startswith("= ")])
        questions = _shuffled([text for text in experts[name] if not text.startswith("= ")], chance)
        size = chance.choice((0, 0, 0, 0, 1, 2, 4))
        routes.append(Route(name, description, questions[:size]))
        requests += [(text, name) for text in questions[size:]]
    return routes, requests


def _from_functions(experts, chance):
    """Some of the functions' own examples as requests, routed by others, often beside a few experts."""
    experts = _renamed(experts, chance)
    routes, requests = _described(experts, _shuffled(experts, chance)[: chance.choice((0, 0, 2, 4, 6))], chance)
    subjects = [route.name for route in routes if not route.name.islower()]
    kept = chance.choice((0.3, 0.5, 0.85))
    for route in function_routes():
        texts = _shuffled(route.examples, chance)
        routes.append(Route(route.name, route.description, texts[: int(len(texts) * kept)]))
        requests += [(text, route.name) for text in texts[-10:]]
        if subjects:  # a request for a function may name an expert's subject in passing
            requests += [(f"{text} ({chance.choice(subjects)})", route.name) for text in texts[-2:]]
    off_topic = _shuffled(off_topic_examples(), chance)
    requests += [(text, None) for text in off_topic[-40:] if not any(name in text for name in subjects)]
    return Episode(routes, off_topic[: int(len(off_topic) * kept)], requests, weight=8)


def _shuffled(items, chance):
    items = list(items)
    chance.shuffle(items)
    return items
