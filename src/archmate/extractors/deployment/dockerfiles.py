"""What a Dockerfile builds and runs."""

import re
from itertools import pairwise

from archmate.extractors.deployment.model import Dockerfile, Setting, name_of

_NAME = re.compile(r"(?i)(?:(.+)\.)?(?:docker|container)file(?:[._-](?!dockerignore)(.+))?")
_INSTRUCTION = re.compile(r"(?im)^[ \t]*+([a-z]++)[ \t]++((?:.*\\\n)*+.*)")
_VARIABLE = re.compile(r"""(\w++)=["']?([^\s"']*+)""")


def is_dockerfile(path: str) -> bool:
    return _NAME.fullmatch(name_of(path)) is not None and not path.endswith(".md")


def variant_of(path: str) -> str:
    """`worker` for `Dockerfile.worker` and `worker.Dockerfile`."""
    found = _NAME.fullmatch(name_of(path))
    return (found[1] or found[2] or "") if found else ""


def parse_dockerfile(text: str, file: str) -> Dockerfile:
    dockerfile = Dockerfile(file, "", [], [], [], [])
    stages: dict[str, str] = {}
    line, counted = 1, 0
    for found in _INSTRUCTION.finditer(text):
        line, counted = line + text.count("\n", counted, found.start()), found.start()
        words = [word for word in re.findall(r"""[^\s\\"',\[\]]+""", found[2]) if not word.startswith("--")]
        match found[1].upper():
            case "FROM" if words:
                stages[words[-1]] = dockerfile.base = stages.get(words[0], words[0])
            case "COPY" | "ADD" if "--from" not in found[2]:
                dockerfile.paths += words[:-1]
            case "RUN" if "type=bind" in found[2] or "--mount=target" in found[2]:
                dockerfile.paths += [".", *(word for word in words if word.startswith(("./", "cmd/")))]
            case "RUN" if "build" in words:
                dockerfile.paths += [word for word in words if word.startswith(("./", "cmd/"))]
            case "ENV":
                variables = _VARIABLE.findall(found[2]) or pairwise(words[:2])
                dockerfile.settings += [Setting(key, value, file, line) for key, value in variables]
            case "EXPOSE":
                dockerfile.ports += re.findall(r"\b\d+", found[2])

            case "CMD" | "ENTRYPOINT":
                dockerfile.commands += [word for word in words if "=" not in word and "@" not in word]
    return dockerfile
