from archmate.functions.spec_check import SpecCheck
from archmate.phrase import Phrase, counted, listed
from archmate.ui.blocks import Block, Code, Paragraph, Styled


def view(result: SpecCheck) -> list[Block]:
    errors = sum(problem.severity == "error" for problem in result.problems)
    if errors:
        verdict = Styled(
            Phrase("{} has {}.", "{} 有 {}。").fill(result.file, counted(errors, "error", "个错误")), "error"
        )
    elif result.rules:
        verdict = Styled(
            Phrase("{} is valid. Rules: {}.", "{} 有效。规则：{}。").fill(result.file, listed(result.rules)), "good"
        )
    else:
        said = Phrase("{} is valid, and has no rule that `check` enforces.", "{} 有效，但没有 `check` 可执行的规则。")
        verdict = Styled(said.fill(result.file), "good")
    return [*(Code(str(problem)) for problem in result.problems), Paragraph(verdict)]
