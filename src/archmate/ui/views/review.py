from archmate.analysis.review.risk import Risk
from archmate.functions.review import Review
from archmate.phrase import Phrase, counted, listed
from archmate.ui.blocks import Block, Bullets, Heading, Item, Paragraph, Place, Styled
from archmate.ui.views.answers import gap_blocks, headline_block
from archmate.ui.views.coverage import coverage_blocks

_IN_FULL, _PLACES_SHOWN = 5, 4
_ALSO = Phrase("Also: {}.", "此外：{}。")
_MINOR = Phrase("{}. {} (minor)", "{}. {}（次要）")
_STEP = Phrase("First step: ", "第一步：")


def view(result: Review, in_full: int = _IN_FULL) -> list[Block]:
    blocks = [Heading(Phrase("Review of {}", "{} 的架构评审").fill(result.name), 1), headline_block(result.headline)]
    for number, risk in enumerate(result.risks[:in_full], 1):
        blocks += _in_full(number, risk)
    if rest := result.risks[in_full:]:
        title = Phrase("Lesser risks (the JSON has their evidence and advice)", "其他风险（证据和建议见 JSON）")
        blocks += [Heading(title), Bullets([Item(risk.title, [Place(*risk.evidence[0][:2])]) for risk in rest])]
    if more := result.total - len(result.risks):
        blocks.append(
            Paragraph(
                Styled(
                    Phrase(
                        "{:,} more are left out. Raise `top` to list them.", "另有 {:,} 项未列出，调大数量即可看到。"
                    ).fill(more),
                    "dim",
                )
            )
        )
    history = result.history
    read = Phrase("{} read ({} to {})", "已读取 {}（{} 至 {}）")
    commits = [read.fill(counted(history.commits, "commit", "次提交"), history.since, history.until)]
    return blocks + gap_blocks(result.gaps) + coverage_blocks(result.coverage, *commits[: history.commits])


def _in_full(number: int, risk: Risk) -> list[Block]:
    places = [Item([Place(file, line), "  ", Styled(detail, "dim")]) for file, line, detail in risk.evidence]
    also = [Paragraph(_ALSO.fill(listed(risk.also, "; ", "；")))] if risk.also else []
    return [
        Heading((_MINOR if risk.minor else Phrase("{}. {}", "{}. {}")).fill(number, risk.title)),
        Paragraph(risk.why),
        *also,
        Bullets(places, _PLACES_SHOWN),
        Paragraph([Styled(_STEP, "strong"), risk.advice]),
    ]
