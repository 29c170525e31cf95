"""What it would take to split a module out: its uses in and out, and the tables that it shares."""

from typing import NamedTuple

from archmate.analysis.queries import caveats
from archmate.analysis.queries.answer import Caveat, Item
from archmate.analysis.queries.items import item_of
from archmate.analysis.queries.listings import sharers
from archmate.analysis.queries.relations import Relations
from archmate.analysis.queries.subjects import Subject, subjects_named
from archmate.analysis.queries.things import FOLDER_KINDS, Catalogue
from archmate.analysis.queries.wording import namesakes, number_of, some_of
from archmate.graph.codebase import Codebase
from archmate.phrase import Phrase


class Split(NamedTuple):
    headline: str
    yes_no: None
    items: list[Item]
    """What stands in the way: `uses`, `used_by` and `shared_tables`."""
    uses: list[Item]
    """The modules that it uses. The `members` of each are the declarations that cross the border."""
    used_by: list[Item]
    shared_tables: list[Item]
    """The `members` of each are the others that use it."""
    own_tables: list[Item]
    gaps: list[Caveat]
    answered: bool = True


def split(codebase: Codebase, target: str) -> Split:
    catalogue = Catalogue(codebase)
    parts = subjects_named(catalogue, target, FOLDER_KINDS)
    subject = parts[0]._replace(nodes=frozenset().union(*(part.nodes for part in parts)))
    neighbours = Relations(catalogue, _unit_beside(catalogue, subject))
    uses, used_by = _crossing(neighbours, subject, "used-by"), _crossing(neighbours, subject, "uses")
    links = Relations(catalogue, "table").own_tables(subject)
    rivals = sharers(catalogue, links, subject)
    shared = [
        item_of(catalogue, table, found)._replace(detail=_SHARED.fill(some_of(rivals[table])), members=rivals[table])
        for table, found in links.items()
        if rivals[table]
    ]
    own = [item_of(catalogue, table, found) for table, found in links.items() if not rivals[table]]
    said = Phrase(
        "To split {} out: it uses {}, is used by {}, and shares {} of the {} that it uses.",
        "要拆出 {0}：它依赖 {1}，被 {2}依赖，所用的 {4}中有 {3} 个与其他模块共用。",
    )
    headline = said.fill(subject.name, _named(uses), _named(used_by), len(shared), number_of(len(links), "table"))
    gaps = caveats.of_kinds(catalogue, ("query", "request", "message", "call"), subject.nodes)
    gaps += caveats.of_reading(codebase, other_languages=True)
    headline = namesakes(headline, [part.file for part in parts]) if len(parts) > 1 else headline
    return Split(headline, None, [*uses, *used_by, *shared], uses, used_by, shared, own, gaps)


_SHARED = Phrase("also used by {}", "也被 {} 使用")


def _crossing(neighbours: Relations, subject: Subject, relation: str) -> list[Item]:
    """The heaviest first."""
    items, catalogue = [], neighbours.catalogue
    symbol = catalogue.lifting("symbol")
    for module, links in neighbours.to(relation, subject).items():
        if catalogue.role(module) == "test":
            continue
        if relation == "uses":
            used = sorted(
                {link.path[-1].name.partition(".")[0] for link in links if "/" not in link.path[-1].name}
                - {subject.name}
            )
        else:
            used = sorted({thing.name for link in links for thing in symbol(link.node) if thing.kind != "file"})
        said = Phrase("uses {}", "使用 {}") if relation == "uses" else Phrase("provides {}", "提供 {}")
        detail = said.fill(some_of(used)) if used else ""
        items.append(item_of(catalogue, module, links)._replace(detail=detail, members=used))
    return sorted(items, key=lambda item: -len(item.members))


def _unit_beside(catalogue: Catalogue, subject: Subject) -> str:
    """A folder inside a module has the other packages of that module for neighbours."""
    if subject.kind != "package":
        return "module"
    modules = set().union(*map(catalogue.lifting("module"), subject.nodes))
    is_a_part = any(not subject.nodes.issuperset(catalogue.nodes_in(catalogue.own_files(module))) for module in modules)
    return "package" if is_a_part else "module"


def _named(modules: list[Item]) -> Phrase:
    count = number_of(len(modules), modules[0].kind if modules else "module")
    return Phrase("{} ({})", "{}（{}）").fill(count, some_of([item.name for item in modules])) if modules else count
