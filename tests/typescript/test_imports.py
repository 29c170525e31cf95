import pytest

from archmate.languages.typescript.dependencies import extract


def modules(text, path="a.tsx"):
    return list(dict.fromkeys(imported.module for imported in extract(text, path).imports))


@pytest.mark.parametrize(
    "statement",
    [
        "import 'x'",
        'import a from "x"',
        "import*as a from'x'",
        "import a, { b as c, default as d } from 'x'",
        "import {\n  a, // it's {fine}\n  /* b, */\n} from 'x'",
        "import from from 'x'",
        "import { from } from 'x'",
        "import data from 'x' with { type: 'json' }",
        "import a = require('x')",
        "import { 订单 } from 'x'",
        "export * from 'x'",
        "export * as a from 'x'",
        "export type * from 'x'",
        "export { a }\nexport { b } from 'x'",
        "const a = require(`x`)",
        "f({ ...require('x') })",
        "const a = () => import(/* webpackChunkName: 'a' */ 'x')",
        "await import('x', { with: { type: 'json' } })",
        "const a = `${require('x').name}`",
        "const a = <B c={require('x')} />",
    ],
)
def test_every_form_of_import_is_found(statement):
    assert modules(statement) == ["x"]


@pytest.mark.parametrize(
    "decoy",
    [
        "// import a from 'no'",
        "/* import a from 'no'\nrequire('no') */",
        "const a = \"import a from 'no'\"",
        "const a = 'it\\'s require(\"no\")'",
        "const a = `\nimport a from 'no'\n${b({ c: `import 'no'` })} import 'no'`",
        "const a = /import 'no'[/`]/",
        "f(a, // why\n /`/)",
        "if (a(b)) /`/.test(c)",
        "const a = b / c, d = `/ import 'no'`",
        "const a = b! / c++ / `/ import 'no'`.length",
        "const a = <p>don't import 'no' ` /* {b && <i>require('no')</i>}</p>",
        "const a = <>\nimport a from 'no'\n</>",
        "const a = <List<Row> title=\"import 'no'\" on={() => 1}>`</List>",
        "const a = <T,>(b: T) => b; const c: <U>(d: U) => U = a",
        "const a = b < c, d = e << f",
        "loader.import('no'); a.require('no'); prerequire('no'); require.resolve('no')",
        "require(no + '/a'); import(`${no}/a`)",
    ],
)
def test_what_only_looks_like_an_import_is_not_one_and_hides_nothing(decoy):
    found = extract(f"{decoy}\nimport real from 'yes'\n", "a.tsx")
    assert [(imported.module, imported.line) for imported in found.imports] == [("yes", decoy.count("\n") + 2)]
    assert not found.problem


@pytest.mark.parametrize(
    ("statement", "type_only"),
    [
        ("import type { A } from './b'", True),
        ("import type A from './b'", True),
        ("import { type A, type B as C } from './b'", True),
        ("export type { A } from './b'", True),
        ("let a: import('./b').A", True),
        ("let a: typeof import('./b')", True),
        ("/// <reference path='b.ts' />\n", True),
        ("import { type A, b } from './b'", False),
        ("import type from './b'", False),
        ("import { type } from './b'", False),
        ("import('./b').then(use)", False),
        ("import type { A } from './b'\nimport { b } from './b.js'", False),
    ],
)
def test_an_edge_is_type_only_when_all_of_its_imports_are(scan, statement, type_only):
    assert [edge.type_only for edge in scan({"a.ts": statement, "b.ts": ""}).edges] == [type_only]


def test_only_the_scripts_of_a_vue_file_are_read():
    text = """<template><p>import a from 'no' isn't `code</p></template>
<!-- <script>import 'no'</script> -->
<script src="./logic.ts"></script>
<script setup lang="ts" generic="T extends Array<string>">
const a = <Thing>b
import Card from './Card.vue'
</script>
<style>@import 'no';</style>"""
    assert [(imported.module, imported.line) for imported in extract(text, "a.vue").imports] == [
        ("./logic.ts", 3),
        ("./Card.vue", 6),
    ]


@pytest.mark.parametrize("opening", ["/* ", "`"])
def test_what_is_left_open_shows_in_the_coverage(scan, opening):
    codebase = scan({"a.ts": f"import './b'\n{opening}never closed\n", "b.ts": ""})
    assert [edge.target for edge in codebase.edges] == ["b.ts"]
    assert "line 2 is never closed" in codebase.coverage.partly_parsed[0].reason


@pytest.mark.parametrize(
    "piece", ["/* ", "`${", "=/[", "import {", "import /* ", "export * ", "(<a ", "(<a>{", "'\\", "require(", "=</"]
)
def test_a_flood_of_openings_is_read_to_its_end(piece):
    # Work that grew with the square of this size would outlast the suite's time limit.
    assert modules("import 'x';\n" + piece * 100_000 + "\nimport")[0] == "x"


@pytest.mark.parametrize(
    "loader",
    [
        """(function(){function r(i){throw new Error("Cannot find module '"+i+"'")}})()""",
        "/******/ (() => { // webpackBootstrap",
        "(() => {\n  var __commonJS = (cb, mod) => 1;",
    ],
)
def test_a_bundle_is_skipped_and_named_in_the_coverage(scan, loader):
    codebase = scan({"app.js": "", "live.js": f"{loader}\nrequire('./_part')"})
    assert (list(codebase.files), codebase.coverage.skipped) == (["app.js"], [("live.js", "a bundle")])
