"""One small project for each language, in which `user` depends on `used`."""

from operator import attrgetter
from typing import NamedTuple

from archmate.graph.codebase import Codebase
from archmate.repository.repository import open_repository


class Sample(NamedTuple):
    user: str
    text: str
    used: dict[str, str]
    comment: str
    unterminated: tuple[str, ...]
    value: str
    """A top-level declaration, with `%s` for its value."""

    @property
    def files(self):
        return {self.user: self.text, **self.used}

    @property
    def other(self):
        """A free path beside `user`."""
        return self.user.replace("Page", "Other")


SAMPLES = {
    "java": Sample(
        "web/Page.java",
        "package web;\nimport db.Store;\nclass Page { Store 仓库; }\n",
        {"db/Store.java": "package db;\npublic class Store {}\n"},
        "//",
        ("/* ", '"""\n'),
        "class Deep { Object x = %s; }",
    ),
    "kotlin": Sample(
        "web/Page.kt",
        "package web\nimport db.Table\nclass View(val 仓库: Table)\n",
        {"db/Table.kt": "package db\nclass Table\n"},
        "//",
        ("/* ", '"""\n'),
        "val x = %s",
    ),
    "typescript": Sample(
        "web/Page.ts",
        "import { store } from '../db/store';\nexport const 仓库 = store;\n",
        {"db/store.ts": "export const store = 1;\n"},
        "//",
        ("/* ", "`\n"),
        "const x = %s;",
    ),
    "go": Sample(
        "web/Page.go",
        'package web\nimport "x.io/shop/db"\nvar 仓库 = db.Store\n',
        {"db/store.go": "package db\nvar Store = 1\n", "go.mod": "module x.io/shop\n"},
        "//",
        ("/* ", "`\n"),
        "var x = %s",
    ),
    "python": Sample(
        "web/Page.py",
        "import os\nfrom db import store\n仓库 = store\n",
        {"db/store.py": "x = 1\n"},
        "#",
        ('"""\n', "'''\n"),
        "x = %s",
    ),
}
ALL_FILES = {path: text for sample in SAMPLES.values() for path, text in sample.files.items()}


def facts(root):
    codebase = Codebase(open_repository(root))
    declarations = codebase.declarations(codebase.files, bodies=True)
    fields = attrgetter("language", "role", "package", "lines", "imports", "declared", "references", "allowances")
    files = {path: fields(file) for path, file in codebase.files.items()}
    return files, codebase.edges, codebase.libraries, declarations, codebase.coverage
