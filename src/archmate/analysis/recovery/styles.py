"""The architectural styles, and the result of matching one against a codebase."""

from typing import Literal, NamedTuple

from archmate.phrase import Phrase

Style = Literal["mvc", "ddd", "hexagonal", "clean", "onion", "mvvm", "mvp", "unknown"]

RANKS: dict[Style, dict[str, int]] = {
    "mvc": {"controller": 0, "service": 1, "repository": 2, "model": 3},
    "ddd": {"interface": 0, "application": 1, "domain": 3, "infrastructure": 2},
    "hexagonal": {"adapter": 0, "application": 1, "port": 2, "domain": 3},
    "clean": {"framework": 0, "adapter": 1, "usecase": 2, "entity": 3},
    "onion": {"presentation": 0, "infrastructure": 1, "application": 2, "domain": 3},
    "mvvm": {"view": 0, "viewmodel": 1, "model": 2},
    "mvp": {"view": 0, "presenter": 1, "model": 2},
    "unknown": {},
}
"""The roles of each style. Each has the row that it is drawn in; the style's preset says which may use which."""

TITLES: dict[Style, Phrase] = {
    "mvc": Phrase("MVC layers", "MVC 分层架构"),
    "ddd": Phrase("DDD (domain-driven layers)", "DDD 分层架构"),
    "hexagonal": Phrase("hexagonal (ports and adapters)", "六边形架构（端口与适配器）"),
    "clean": Phrase("clean architecture", "整洁架构"),
    "onion": Phrase("onion architecture", "洋葱架构"),
    "mvvm": Phrase("MVVM (model, view, view model)", "MVVM 架构"),
    "mvp": Phrase("MVP (model, view, presenter)", "MVP 架构"),
    "unknown": Phrase("no layered style", "无明显分层风格"),
}


class Placement(NamedTuple):
    role: str
    word: str
    """What the code calls the layer, if the sign says."""
    sign: str
    """What gave the role away: `web/`, `*Controller` or `@Service`."""


class StyleMatch(NamedTuple):
    style: Style
    placements: dict[str, Placement]
    reasons: list[Phrase]
    two_sided: tuple[str, ...] = ()
    """Roles that hold both controllers and storage, so that the code's word for either would misname them."""


def roles_by_word(**words: str) -> dict[str, str]:
    """`roles_by_word(model="entity pojo")` gives the role `model` to both words."""
    return {word: role for role, line in words.items() for word in line.split()}
