import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from archmate.languages.typescript.aliases import ToolConfig


def targets(codebase, source):
    return sorted(edge.target for edge in codebase.edges if edge.source == source)


def unresolved(codebase):
    return [use.name for use in codebase.coverage.unresolved_imports]


def package(**fields):
    return json.dumps({"name": "shop"} | fields)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("rollup.config.mjs", "plugins: [alias({ entries: [{ find: '@pay', replacement: './lib/pay' }] })]"),
        ("rollup.config.mjs", "plugins: [alias({ entries: { '@pay': r('lib', 'pay') } })]"),
        ("vite.config.ts", "const lib = resolve(__dirname, 'lib')\nconst alias = {\n'@pay': `${lib}/pay`,\n}"),
        ("vite.config.ts", "const table = { '@pay': '/lib/pay' }\nexport default { resolve: { alias: table } }"),
        ("vite.config.ts", r"alias: [{ find: /^@pay\/(.*)$/, replacement: __dirname + '/lib/pay/$1' }]"),
        ("vite.config.ts", "alias: {\n // '@pay': './old',\n '@pay':\n path.join(process.cwd(), 'lib/pay') }"),
        ("build/webpack.base.conf.js", "alias: { '@pay': path.resolve(__dirname, '../lib/pay') }"),
        ("config/webpack.prod.js", "alias: { '@pay': fromRoot('lib/pay') }"),
        ("next.config.mjs", "c.resolve.alias = { ...c.resolve.alias, '@pay': path.resolve('lib/pay') }"),
        ("next.config.ts", "Object.assign(c.resolve.alias, { '@pay': path.resolve('lib/pay') })"),
        ("next.config.ts", "turbopack: { resolveAlias: { '@pay/*': './lib/pay/*' } }"),
        ("config-overrides.js", "override(addWebpackAlias({ ['@pay']: path.resolve(__dirname, 'lib/pay') }))"),
        (".babelrc", r'{"plugins": [["module-resolver", {"alias": {"^@pay/(.+)": "./lib/pay/\\1"}}]]}'),
        ("metro.config.js", "resolver: { extraNodeModules: { '@pay': `${__dirname}/lib/pay` } }"),
        ("vitest.config.ts", "resolve: { alias: { '@pay': './lib/pay' } }"),
        ("jest.config.js", "moduleNameMapper: { '^@pay/(.*)$': '<rootDir>/lib/pay/$1' }"),
        ("tools/webpack/webpack.base.babel.js", "alias: { '@pay': path.resolve('lib/pay') }"),
        ("package.json", package(alias={"@pay": "./lib/pay"})),
        ("package.json", package(_moduleAliases={"@pay": "lib/pay"})),
        ("deno.jsonc", '{"imports": {"@pay/": "./lib/pay/"}} // ours'),
        ("svelte.config.js", "export default { kit: { alias: { '@pay/*': 'lib/pay/*' } } }"),
        ("tsconfig.build.json", '{"compilerOptions": {"paths": {"@pay/*": ["./lib/pay/*"]}}}'),
        (
            "config/tsconfig.web.json",
            '{"include": ["../app/**/*"], "compilerOptions": {"paths": {"@*": ["../lib/*"]}}}',
        ),
    ],
)
def test_an_alias_is_followed_wherever_a_tool_states_it(scan, name, text):
    files = {"package.json": "{}", "app/a.ts": "import '@pay/card'", "lib/pay/card.ts": "", "old/card.ts": ""}
    assert targets(scan(files | {name: text}), "app/a.ts") == ["lib/pay/card.ts"]


@pytest.mark.parametrize(
    "settings",
    [
        {"webpack.config.js": "resolve: { modules: ['node_modules', path.join(__dirname, 'lib')] }"},
        {"next.config.js": "config.resolve.modules.push(path.resolve('./lib'))"},
        {"babel.config.js": "plugins: [['module-resolver', { root: ['./lib'] }]]"},
        {"package.json": package(scripts={"start": "NODE_PATH=lib node app/a.js"})},
    ],
)
def test_a_bare_name_is_found_in_a_tools_module_folder(scan, settings):
    files = {"package.json": "{}", "app/a.js": "require('pay/card')", "lib/pay/card.js": ""}
    assert targets(scan(files | settings), "app/a.js") == ["lib/pay/card.js"]


JUNK = "alias: alias( modules:[ const a= ...a a find: replacement: 'x' ` ${ / /^ /* // ( ) [ ] { } , ; : \n"


@given(st.lists(st.sampled_from(JUNK.split(" ")), max_size=40).map(" ".join))
def test_broken_code_after_an_alias_does_not_lose_it(junk):
    config = ToolConfig(f"use({{ alias: {{ pay: './pay' }}, modules: ['lib'] }});\n{junk}")
    assert ("pay", "./pay") in list(config.aliases())
    assert "lib" in list(config.module_folders())


def test_a_test_runners_alias_to_a_mock_gives_no_edge(scan):
    settings = {"package.json": package(dependencies={"ky": "1"}), "vitest.config.ts": "alias: { ky: './fake.ts' }"}
    assert targets(scan(settings | {"a.ts": "import 'ky'", "fake.ts": ""}), "a.ts") == []


def test_each_tsconfig_variant_serves_the_files_that_it_includes(scan):
    def variant(side):
        return json.dumps({"include": [side], "compilerOptions": {"paths": {"%/*": [f"./{side}/*"]}}})

    files = {"tsconfig.json": '{"files": [], "references": [{"path": "./tsconfig.web.json"}]}'}
    for side in ("api", "web"):
        files |= {f"tsconfig.{side}.json": variant(side), f"{side}/a.ts": "import '%/log'", f"{side}/log.ts": ""}
    codebase = scan(files | {"templates/tsconfig.tpl.json": "{{ options }}"})
    assert [edge[:2] for edge in codebase.edges] == [("api/a.ts", "api/log.ts"), ("web/a.ts", "web/log.ts")]
    assert codebase.coverage.skipped == []


def test_root_dirs_are_one_folder(scan):
    files = {"tsconfig.json": '{"compilerOptions": {"rootDirs": ["./views", "gen/views"]}}'}
    files |= {"views/cart/a.ts": "import '../texts'", "gen/views/texts/index.ts": ""}
    assert targets(scan(files), "views/cart/a.ts") == ["gen/views/texts/index.ts"]


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, ["map.ts"]),
        ({"tsconfig.json": '{"compilerOptions": {"moduleSuffixes": [".tv", ".ios", ""]}}'}, ["map.ios.ts"]),
        ({"package.json": package(dependencies={"expo": "52"})}, ["map.ios.ts", "map.ts", "map.web.ts"]),
    ],
)
def test_a_platforms_file_is_chosen_as_the_build_does(scan, settings, expected):
    files = {"a.ts": "import './map'", "map.ts": "", "map.ios.ts": "", "map.web.ts": ""}
    assert targets(scan(files | settings), "a.ts") == expected


@pytest.mark.parametrize("version", ["workspace:@shop/money@^", "workspace:../money", "link:../money", "../money"])
def test_a_workspace_package_is_found_under_another_name(scan, version):
    files = {"web/package.json": package(dependencies={"cash": version}), "web/a.ts": "import 'cash/tax'"}
    files |= {"money/package.json": package(name="@shop/money"), "money/src/tax.ts": ""}
    assert targets(scan(files), "web/a.ts") == ["money/src/tax.ts"]


def test_deno_finds_workspace_members_and_libraries(scan):
    codebase = scan(
        {
            "deno.json": '{"workspace": ["./money"], "imports": {"web": "jsr:@oak/oak@^17"}}',
            "money/deno.json": '{"name": "@shop/money", "exports": "./mod.ts"}',
            "money/mod.ts": "",
            "a.ts": "import '@shop/money'\nimport 'web/router'",
        }
    )
    assert targets(codebase, "a.ts") == ["money/mod.ts"]
    assert [use.name for use in codebase.libraries] == ["web/router", "@oak/oak/router"]


def test_a_name_that_no_manifest_declares_is_unresolved(scan):
    names = ["ky", "fs/promises", "node:test", "estree", "hoisted", "virtual:icons", "@pay/card", "$made/up"]
    codebase = scan(
        {
            "package.json": package(dependencies={"ky": "1"}, devDependencies={"@types/estree": "1"}),
            "tools/package.json": package(name="tools", dependencies={"hoisted": "1"}),
            "a.ts": "".join(f"import '{name}'\n" for name in names),
        }
    )
    assert [use.name for use in codebase.libraries] == names[:-2]
    assert unresolved(codebase) == names[-2:]


def test_with_no_manifest_a_name_is_doubted_if_a_file_bears_it(scan):
    assert unresolved(scan({"a.ts": "import 'ky'\nimport '@pay/card'", "lib/card.ts": ""})) == ["@pay/card"]


def test_automatic_imports_are_reported(scan):
    assert unresolved(scan({"site/nuxt.config.ts": "export default {}"})) == ["what Nuxt imports automatically"]


def test_modules_that_a_pattern_loads_are_reported(scan):
    code = "import.meta.glob<Page>(['./pages/*.vue'])\nrequire.context('./icons/', true)"
    assert unresolved(scan({"a.ts": code, "icons/index.ts": ""})) == ["./pages/*.vue", "./icons/*"]


def test_a_private_package_is_never_a_library(scan):
    files = {"web/package.json": package(dependencies={"@shop/money": "1", "gone": "workspace:*"})}
    files |= {"money/package.json": package(name="@shop/money", private=True), "money/index.ts": ""}
    codebase = scan(files | {"web/a.ts": "import '@shop/money'\nimport 'gone'"})
    assert (targets(codebase, "web/a.ts"), unresolved(codebase)) == (["money/index.ts"], ["gone"])


def test_a_catalog_hides_no_librarys_name(scan):
    files = {"package.json": package(dependencies={"time": "catalog:"}), "a.ts": "import 'time'"}
    codebase = scan(files | {"pnpm-workspace.yaml": "catalog:\n  time: 'npm:moment@2'\n"})
    assert [use.name for use in codebase.libraries] == ["time", "moment"]


def test_svelte_and_astro_scripts_are_read_on_their_lines(scan):
    codebase = scan(
        {
            "package.json": package(devDependencies={"@sveltejs/kit": "2"}),
            "src/Cart.svelte": """\
                <script module>export { a } from '$lib/a'</script>
                <!-- <script>import './no'</script> -->
                <script lang="ts" generics="T extends Array<string>">
                  import type { Data } from './$types'
                  import { page } from '$app/state'
                  import { b } from './b.svelte'
                </script>
                <p>It's import './no'</p>
            """,
            "src/Home.astro": """\
                ---
                import Cart from './Cart.svelte'
                const tag = '<script>'
                ---
                <p>import './no'</p><script src="./lib/a.ts"></script>
                <script>
                  import './b.svelte'
                </script>
            """,
            **dict.fromkeys(["src/lib/a.ts", "src/b.svelte.ts", "src/no.ts"], ""),
        }
    )
    assert [edge[:3] for edge in codebase.edges] == [
        ("src/Cart.svelte", "src/b.svelte.ts", 6),
        ("src/Cart.svelte", "src/lib/a.ts", 1),
        ("src/Home.astro", "src/Cart.svelte", 2),
        ("src/Home.astro", "src/b.svelte.ts", 7),
        ("src/Home.astro", "src/lib/a.ts", 5),
    ]
    assert unresolved(codebase) == []


def test_jsdoc_types_and_worker_urls_give_edges(scan):
    code = """\
        /**
         * Call import("./no.js") to load it.
         * @import * as cart
         *   from './cart.js'
         * @param {{ id: string, tax: import('./tax.js').Rate }} order
         */
        const text = "/** @import { A } from './no.js' */"
        new SharedWorker(new URL('sync', import.meta.url))
        const folder = new URL('./no', import.meta.url)
    """
    codebase = scan({"a.js": code} | dict.fromkeys(["cart.js", "tax.js", "sync.js", "no.js"], ""))
    assert [edge[1:] for edge in codebase.edges] == [("cart.js", 3, True), ("sync.js", 8, False), ("tax.js", 5, True)]
