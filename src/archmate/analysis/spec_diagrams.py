"""What a spec describes, as diagrams."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from archmate.analysis.diagram import Arrow, Box, Diagram
from archmate.phrase import Phrase
from archmate.spec.model import Group, Spec
from archmate.spec.sketches import assigned, concept_names
from archmate.spec.statements import Statement

Kind = Literal["layers", "domain", "architecture", "caseflow", "concepts"]
_KINDS: dict[str, Kind] = {"layer": "layers", "context": "domain"}


class Drawing(NamedTuple):
    kind: Kind
    diagram: Diagram


def drawings_of(spec: Spec) -> list[Drawing]:
    drawings = [Drawing(_KINDS.get(group.kind, "architecture"), _group(group)) for group in spec.groups.values()]
    for sketch in spec.sketches:
        is_flow = sketch.name == "caseflow"
        drawings.append(Drawing("caseflow", _caseflow(sketch)) if is_flow else Drawing("concepts", _concepts(sketch)))
    return [drawing for drawing in drawings if drawing.diagram.boxes]


def diagrams_of(spec: Spec) -> list[Diagram]:
    return [drawing.diagram for drawing in drawings_of(spec)]


def side_by_side(diagrams: list[Diagram]) -> Diagram:
    """Several diagrams as one, each in its own frame."""
    if len(diagrams) == 1:
        return diagrams[0]
    boxes, arrows = [], []
    for number, (title, own_boxes, own_arrows, *_) in enumerate(diagrams):
        boxes += [box._replace(id=f"{number} {box.id}", group=title, rank=None) for box in own_boxes]
        arrows += [
            arrow._replace(source=f"{number} {arrow.source}", target=f"{number} {arrow.target}") for arrow in own_arrows
        ]
    return Diagram(Phrase("Rules", "规则"), boxes, arrows)


def _group(group: Group) -> Diagram:
    shared = {name for name, layer in group.layers.items() if layer.shared}
    pairs = [pair for pair, allowed in group.allowed.items() if allowed and pair[1] not in shared]
    boxes = {
        name: Box(name, name, tuple(filter(None, layer.parts or layer.patterns + layer.paths)))
        for name, layer in group.layers.items()
    }
    for name in (name for pair in pairs for name in pair):
        boxes.setdefault(name, Box(name, name, (Phrase("(not declared)", "（未声明）"),)))
    return Diagram(group.name or Phrase("Layers", "分层"), list(boxes.values()), [Arrow(*pair) for pair in pairs])


def _caseflow(flow: Statement) -> Diagram:
    """A story map: each activity over its tasks, and each story that has scenes under the task that lists it."""
    title, *default_actor = flow.values
    boxes, arrows = [], []
    stories = {story.values[0]: story for story in flow.all("story")}
    for number, activity in enumerate(flow.all("activity")):
        above = f"activity {number}"
        boxes.append(Box(above, f"{number + 1}. {activity.values[0]}"))
        for index, task in enumerate(activity.body):
            id, assigned_stories = f"task {number} {index}", assigned(task, "stories")
            boxes.append(Box(id, task.values[0], tuple(assigned_stories)))
            arrows.append(Arrow(above, id, "".join(assigned(task, "actor")[-1:] or default_actor)))
            arrows += [Arrow(id, f"story {name}") for name in assigned_stories if name in stories]
    boxes += [Box(f"story {name}", name, tuple(_steps(story))) for name, story in stories.items()]
    return Diagram(Phrase("{}: story map", "{}：故事地图").fill(title), boxes, arrows)


def _steps(story: Statement) -> Iterator[str]:
    for scene in story.body:
        yield f"[{scene.values[0]}]"
        yield from (f"{step.name} {step.values[0]}" for step in scene.body)


def _concepts(sketch: Statement) -> Diagram:
    names = concept_names(sketch)
    boxes = {}
    for concept in sketch.all("Concept", "concept"):
        name = concept.values[0]
        behaviors = [*(behavior.values[0] for behavior in concept.all("behavior")), *assigned(concept, "behaviors")]
        boxes[name] = Box(name, name, tuple(dict.fromkeys(behaviors)))
    actions: dict[tuple[str, str], list[str]] = {}
    for relations in sketch.all("relations"):
        for relation in relations.body:
            actor, action, other = relation.values
            conditions = "".join(f" [{text}]" for text in relation.values_of("condition") if text)
            actions.setdefault((names[actor], names[other]), []).append(action + conditions)
    arrows = [Arrow(*pair, ", ".join(labels)) for pair, labels in actions.items()]
    return Diagram(Phrase("Concepts", "概念"), list(boxes.values()), arrows)
