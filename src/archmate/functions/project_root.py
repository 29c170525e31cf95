"""Finding the folder whose rules govern a subfolder, as git finds `.git`."""

import os
from pathlib import Path

from archmate.errors import UsageError
from archmate.files import RULES_FILE
from archmate.functions.job import Job
from archmate.phrase import Phrase
from archmate.repository.address import is_url


def governed_root(source: str, job: Job) -> str:
    """The nearest folder at or above `source` that has rules, if they cover it. Otherwise `source` itself."""
    from archmate.repository.listing import work_tree_of

    if is_url(source):
        return source
    folder = job.repository(source).root
    if os.path.lexists(folder / RULES_FILE):
        return source
    top, owner = work_tree_of(folder), folder.stat().st_uid
    for above in folder.parents:
        # Outside git, a shared folder such as /tmp may hold another user's rules.
        if (top and not above.is_relative_to(top)) or (not top and above.stat().st_uid != owner):
            break
        if os.path.lexists(above / RULES_FILE):
            return str(above) if _covers(above, folder, job) else source
    return source


def _covers(root: Path, folder: Path, job: Job) -> bool:
    """A folder that git or the rules ignore, such as a download or an example, is a project of its own."""
    from archmate.analysis.project_rules import rules_of
    from archmate.repository.repository import open_repository
    from archmate.spec.patterns import glob_matcher

    repository, prefix = open_repository(root), f"{folder.relative_to(root).as_posix()}/"
    if not (inside := [path for path in repository.paths if path.startswith(prefix)]):
        return False
    if job.roots is not None and not any(root.is_relative_to(served) for served in job.roots):
        raise UsageError(
            Phrase(
                "The {} of {} lies above the folders that this server was started with. "
                "Start it in the folder of that file, or name the rules.",
                "{1} 的 {0} 位于此服务器开放的文件夹之上。请在该文件所在的文件夹启动服务器，或指定规则。",
            ).fill(RULES_FILE, folder.name)
        )
    spec = rules_of(repository)
    return not all(map(glob_matcher(spec.ignored if spec else []), inside))
