"""`caseflow` and `concepts`: blocks that describe a design, and that are validated and drawn but not enforced."""

from archmate.phrase import Phrase
from archmate.spec.source import Source
from archmate.spec.statements import Statement


def assigned(block: Statement, name: str) -> list[str]:
    """What a property such as `stories` holds after every `=` and `+=`."""
    values: list[str] = []
    for assignment in block.all(f"{name}="):
        values = [*(values if assignment.detail == "+=" else ()), *assignment.values]
    return values


def concept_names(concepts: Statement) -> dict[str, str]:
    """Each concept's name, by that name and by its variable."""
    declared = concepts.all("Concept", "concept")
    return {key: concept.values[0] for concept in declared for key in (concept.values[0], concept.detail) if key}


def check_sketch(sketch: Statement, source: Source) -> None:
    names = concept_names(sketch)
    for relations in sketch.all("relations"):
        for relation in relations.body:
            for name, offset in zip(relation.values[::2], relation.offsets[::2], strict=True):
                if name not in names:
                    source.unknown(
                        offset,
                        Phrase("No concept {!r} is declared.", "没有声明概念 {!r}。").fill(name[:60]),
                        name,
                        names,
                    )
    for siblings in (sketch.body, *(part.body for part in sketch.all("activity", "story"))):
        seen = set()
        for sibling in siblings:
            if sibling.values and (sibling.name, sibling.values[0]) in seen:
                source.warn(
                    sibling.offset,
                    Phrase("{!r} is declared twice.", "{!r} 声明了两次。").fill(sibling.values[0][:60]),
                    Phrase("Merge the two, or rename one.", "请合并，或给其中一个改名。"),
                )
            seen.add((sibling.name, *sibling.values[:1]))
    for story in sketch.all("story"):
        for scene in story.body:
            if not scene.all("Then"):
                source.warn(
                    scene.offset,
                    Phrase("This scene has no outcome.", "此场景没有结果。"),
                    Phrase('Add Then("...").', '请添加 Then("...")。'),
                )
