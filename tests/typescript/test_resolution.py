import json

import pytest

from archmate.graph.codebase import Codebase
from archmate.languages.facts import Symbol
from archmate.manifests import Library
from archmate.repository.repository import open_repository


def imports(*specifiers):
    return "".join(f"import '{specifier}'\n" for specifier in specifiers)


def targets(codebase, source):
    return [edge.target for edge in sorted(codebase.edges, key=lambda edge: edge.line) if edge.source == source]


def test_relative_imports_find_their_files(scan):
    files = ["src/b.ts", "src/c/index.tsx", "src/d.json", "src/E.vue", "src/f.mts", "src/g.svg", "index.js"]
    written = imports("./b.js", "./c", "./d.json", "./E.vue", "./f.mjs", "./g.svg?raw", "..", "./gone", "react", "./a")
    codebase = scan({"src/a.ts": written, "src/b.js": ""} | dict.fromkeys(files, ""))
    assert targets(codebase, "src/a.ts") == files
    assert [use.name for use in codebase.coverage.unresolved_imports] == ["./gone"]
    assert [use.name for use in codebase.libraries] == ["react"]


def test_a_deleted_file_that_git_still_lists_gives_no_edge(make_repo, commit):
    root = make_repo({"a.ts": imports("./b"), "b.ts": ""})
    commit(root)
    (root / "b.ts").unlink()
    assert Codebase(open_repository(root)).edges == []


def test_the_nearest_tsconfig_decides_with_what_it_extends(scan):
    codebase = scan(
        {
            "config/base.json": '\ufeff{ // all\r\n"compilerOptions": {"paths": {"@lib/*": ["../lib/*",],},}, /* */}',
            "api/tsconfig.json": '{"extends": ["@tsconfig/node20", "../config/base"]}',
            "api/a.ts": imports("@lib/money", "@lib/gone"),
            "web/tsconfig.json": '{"compilerOptions": {"baseUrl": "src", "paths": {"@lib/*": ["no/*", "own/*"]}}}',
            "web/src/a.ts": imports("@lib/money", "pages/home"),
            **dict.fromkeys(["lib/money.ts", "web/src/own/money.ts", "web/src/pages/home.tsx"], ""),
        }
    )
    assert targets(codebase, "api/a.ts") == ["lib/money.ts"]
    assert targets(codebase, "web/src/a.ts") == ["web/src/own/money.ts", "web/src/pages/home.tsx"]
    assert [use.name for use in codebase.coverage.unresolved_imports] == ["@lib/gone"]


def test_paths_come_from_a_referenced_project(scan):
    codebase = scan(
        {
            "tsconfig.json": '{"files": [], "references": [{"path": "./tsconfig.app.json"}]}',
            "tsconfig.app.json": '{"extends": "./tsconfig.app", "compilerOptions": {"paths": {"$/*": ["./ui/*"]}}}',
            "ui/a.ts": imports("$/b"),
            "ui/b.ts": "",
        }
    )
    assert targets(codebase, "ui/a.ts") == ["ui/b.ts"]


@pytest.mark.parametrize(
    "config",
    [
        {"vite.config.js": "export default { resolve: { alias: { parts: path.resolve(__dirname, './lib') } } }"},
        {"vite.config.js": "alias: [{ find: 'parts', replacement: fileURLToPath(new URL('./lib', import.meta.url)) }]"},
        {"vue.config.js": "config.resolve.alias.set('parts', resolve('lib'))"},
    ],
)
def test_a_bundlers_literal_alias_is_followed(scan, config):
    codebase = scan(
        config | {"package.json": "{}", "src/a.js": imports("parts/b", "@/c"), "lib/b.js": "", "src/c.vue": ""}
    )
    assert targets(codebase, "src/a.js") == ["lib/b.js", "src/c.vue"]


@pytest.mark.parametrize(
    "workspace",
    [
        {"package.json": '{"workspaces": ["packages/*"]}'},
        {"package.json": '{"workspaces": {"packages": ["./packages/**"]}}'},
        {"pnpm-workspace.yaml": "packages:\n  # ours\n  - 'packages/*'\n\ncatalog:\n  a: 1\n"},
    ],
)
def test_workspace_packages_lead_to_their_source_though_unbuilt(scan, workspace):
    exports = {
        ".": {"types": "./dist/main.d.ts", "import": {"default": "./dist/esm/main.mjs"}},
        "./parts/*": "./dist/inner/*.js",
    }
    codebase = scan(
        workspace
        | {
            "packages/core/package.json": json.dumps({"name": "@shop/core", "exports": exports}),
            "packages/old/package.json": '{"name": "old", "main": "lib/index.js"}',
            "packages/web/package.json": '{"name": "web", "imports": {"#own/*": "./src/*.js"}}',
            "packages/web/src/a.ts": imports("@shop/core", "@shop/core/parts/tax", "old", "#own/b", "react"),
            "examples/react/package.json": '{"name": "react", "dependencies": {"old": "1.0.0"}}',
            "examples/react/index.js": imports("old"),
            **dict.fromkeys(["packages/core/src/main.ts", "packages/core/src/inner/tax.ts"], ""),
            **dict.fromkeys(
                ["packages/core/dist/esm/main.mjs", "packages/old/src/index.ts", "packages/web/src/b.ts"], ""
            ),
        }
    )
    assert targets(codebase, "examples/react/index.js") == []
    assert targets(codebase, "packages/web/src/a.ts") == [
        "packages/core/src/main.ts",
        "packages/core/src/inner/tax.ts",
        "packages/old/src/index.ts",
        "packages/web/src/b.ts",
    ]


def test_broken_settings_are_reported_and_harm_nothing_else(scan):
    odd = '{"name": 1, "exports": [[2]], "workspaces": 3, "dependencies": []}'
    codebase = scan({"tsconfig.json": "{oops", "package.json": odd, "a.ts": imports("./b", "c", "#d"), "b.ts": ""})
    assert targets(codebase, "a.ts") == ["b.ts"]
    assert [problem.file for problem in codebase.coverage.skipped] == ["tsconfig.json"]


def test_roles_follow_the_layout_and_never_a_bare_name(scan):
    roles = {
        "src/build/plan.ts": "production",
        "src/dist/route.ts": "production",
        "src/test/exam.ts": "production",
        "src/a.spec.ts": "test",
        "src/__tests__/a.ts": "test",
        "test/helper.js": "test",
        "src/api.generated.ts": "generated",
    }
    built = dict.fromkeys(["dist/a.js", "out/a.js", "public/chart.min.js", ".next/a.js"], "")
    codebase = scan({"tsconfig.json": '{"compilerOptions": {"outDir": "out"}}'} | dict.fromkeys(roles, "") | built)
    assert {path: file.role for path, file in codebase.files.items()} == roles


@pytest.mark.parametrize(
    ("statement", "name", "file", "defined"),
    [
        ("import { Order } from './lib'", "Order.TABLE", "lib/order.ts", "Order.TABLE"),
        ("import { Renamed as R } from './lib'", "R", "lib/order.ts", "hidden"),
        ("import * as lib from './lib'", "lib.orders.Order", "lib/order.ts", "Order"),
        ("import * as lib from './lib'", "lib", "lib/index.ts", ""),
        ("import { Cart } from './lib'", "Cart", "lib/cart.ts", "Basket"),
        ("import main from './lib/order'", "main.a", "lib/order.ts", "default.a"),
        ("const router = require('./router')", "router", "router.js", "app"),
        ("const { list, extra } = require('./old')", "list", "old.js", "listAll"),
        ("const { list, extra } = require('./old')", "extra", "more.js", "extra"),
        ("const a = 1, old = require('./old')", "old.router", "router.js", "app"),
        ("const old = require('./old')", "old.inline", "old.js", "default.inline"),
        ("import old from './old'", "old.list", "old.js", "listAll"),
        ("const extra = require('./more').extra", "extra", "more.js", "extra"),
        ("import express from 'express'", "express.Router", "", "express.Router"),
        ("import { Get as G } from './lib'", "G", "", "@nestjs/common.Get"),
        ("const app = require('express')()", "app", "a.ts", "app"),
    ],
)
def test_a_name_is_followed_to_its_definition(scan, statement, name, file, defined):
    codebase = scan(
        {
            "a.ts": statement,
            "lib/index.ts": """
                export * from './index'
                export * from './cart'
                export * from './order'
                export * as orders from './order'
                export { default as Cart } from './cart'
                export { Get } from '@nestjs/common'
            """,
            "lib/order.ts": """
                export class Order {}
                const hidden = 1
                export { hidden as Renamed }
                export default { a: 1 }
            """,
            "lib/cart.ts": "import { Order } from '.'\nexport default class Basket {}",
            "router.js": "const app = make()\nmodule.exports = app;",
            "more.js": "exports.extra = () => 1",
            "old.js": """
                module.exports = {
                  inline: f(a, { list: 1 }), // list
                  list: listAll,
                  router: require('./router'),
                  ...require('./more'),
                }
            """,
        }
    )
    assert codebase.locate("a.ts", name) == Symbol(file, defined)


def test_package_json_gives_libraries_and_entry_points(scan):
    package = {
        "name": "shop",
        "description": "Sells",
        "bin": {"shop": "./cli.js"},
        "dependencies": {"express": "^5.0.0", "vue": "catalog:"},
        "devDependencies": {"jest": "29"},
    }
    files = {"app/package.json": json.dumps(package), "app/esm/package.json": '{"type": "module"}', "app/cli.js": ""}
    (manifest,) = scan(files | {"pnpm-workspace.yaml": "catalog:\n  vue: 3.10\n"}).manifests
    assert (manifest.name, manifest.description, manifest.entry_points) == ("shop", "Sells", ("app/cli.js",))
    assert manifest.libraries == [Library("express", "^5.0.0"), Library("vue", "3.10"), Library("jest", "29", True)]
