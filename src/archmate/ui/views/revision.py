"""The line by which a saved report says what it is about."""

from archmate.phrase import Phrase
from archmate.repository.revision import Revision

_SHORT_COMMIT = 12


def commit_line(revision: Revision) -> Phrase:
    if not revision.commit:
        return Phrase("not at any git commit", "没有对应的 git 提交")
    line = Phrase("commit {} of {}", "提交 {}，日期 {}").fill(revision.commit[:_SHORT_COMMIT], revision.date)
    return Phrase("working tree on {}", "工作区，基于{}").fill(line) if revision.is_working_tree else line


def revision_line(revision: Revision) -> Phrase:
    return Phrase("{}, {}", "{}，{}").fill(revision.repository, commit_line(revision))
