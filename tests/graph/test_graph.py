import json
import os
import shutil
import subprocess
import sys
import tempfile
from unittest import mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import archmate
from archmate.analysis import changes
from archmate.extractors.http import collect
from archmate.functions.base_revision import base_revision
from archmate.functions.job import Job
from archmate.repository import twins
from archmate.scanning import cache, inputs, memo, workers
from archmate.semantics import usages
from archmate.syntax.type_refs import TypeRef, parse_type

VERSIONS = {
    "j/Base.java": [
        "package j; class Base { Part part() { return null; } }",
        "package j; class Base { Tool part() { return null; } }",
        "package j; import k.Part; class Base { Part part() { return null; } }",
        "package j; class Base extends Middle {}",
    ],
    "j/Middle.java": ["package j; class Middle extends Base {}", "package j; class Middle { Tool part() {} }"],
    "j/Part.java": ["package j; class Part { void run() {} }", "package j; class Part { void run(int n) {} }"],
    "j/Tool.kt": ["package j\nclass Tool { fun run() {} }", "package j\n\nclass Tool"],
    "k/Part.java": ["package k; public class Part { public void run() {} }"],
    "j/User.java": ["package j; import k.*; class User extends Middle { void use(Part p) { part().run(); p.run(); } }"],
    "s/Book.java": [
        "package s; import jakarta.persistence.*; @Entity class Book { @ManyToOne Shelf shelf; }",
        'package s; import jakarta.persistence.*; @Entity @Table(name = "books") class Book extends Shelf {}',
        "package s; class Book {}",
    ],
    "s/Shelf.java": [
        "package s; import jakarta.persistence.*; @Entity class Shelf { Long id; }",
        "package s; class Shelf {}",
    ],
    "s/Desk.java": [
        "package s; import javax.persistence.*; class Desk { void add(Book b, Object em) { em.persist(b); } }",
        "package s; interface Desk { void add(); }",
    ],
    "s/DeskMapper.xml": [
        '<mapper namespace="s.Desk"><insert id="add">insert into desks values (1)</insert></mapper>',
        '<mapper namespace="s.Desk"><select id="add" resultType="s.Shelf">select * from racks</select></mapper>',
    ],
    "go.mod": ["module x.io/a", "module x.io/b"],
    "g/type.go": [
        "package g\ntype T struct{ U }\ntype U struct{}",
        "package g\ntype T struct{}\ntype I interface{ Run() }",
    ],
    "g/run.go": ["package g\nfunc (T) Run() {}", "package g\nfunc (U) Run() {}"],
    "g/work.go": [
        "package g",
        "package g\nfunc (T) Stop() {}\nfunc Make() T\ntype V struct{ T }",
        "package g; func Make() U { return U{} }; type V struct{ U }",
    ],
    "g/use.go": ["package g\nfunc use() { Make().Run(); Make().Stop() }"],
    "main.go": [
        'package main\nimport "x.io/a/g"\nfunc use(t g.T) { t.Run(); g.Make().Run() }\nfunc v(v g.V) { v.Run() }'
    ],
    "t/a.ts": [
        "export class A { run() {} }\nexport const make = () => new A()",
        "import { B } from './b'\nexport const make = () => new B()",
        "import { other } from './b'\nexport const make = () => other()",
        "class A { run() {} }\nconst make = () => new A()",
    ],
    "t/b.ts": [
        "export class B { run() {} }\nexport const other = () => new B()",
        "import { make } from './a'\nexport const other = () => make()",
        "export class B { run() {} }\nexport function make() { return new B() }",
    ],
    "t/index.ts": ["export * from './a'\nexport * from './b'", "export { other as make } from './b'"],
    "t/user.ts": ["import { make } from '.'\nexport function use() { make().run() }"],
    "p/__init__.py": ["from .a import make", "from .b import make", ""],
    "p/a.py": [
        "class A:\n def run(self): ...\ndef make():\n return A()",
        "from p import b\ndef make():\n return b.make()",
        "def make(:",
    ],
    "p/b.py": [
        "class B:\n def run(self): ...\ndef make():\n return B()",
        "from p.a import make as m\ndef make():\n return m()",
    ],
    "api.py": [
        "import fastapi, p\napp = fastapi.FastAPI()\n@app.get('/a')\ndef show():\n p.make()",
        "import fastapi\napp = fastapi.FastAPI()\n\n@app.put('/b')\ndef change(): ...",
    ],
    "user.py": ["import p\ndef use():\n p.make().run()\n p.b.make()"],
}
FILES = {path: texts[0] for path, texts in VERSIONS.items()}
EDITS = st.sampled_from([(path, text) for path, texts in VERSIONS.items() for text in (*texts, None)])


@pytest.fixture(autouse=True)
def files_settle_at_once(monkeypatch):
    for module in (cache, memo, inputs, twins):
        monkeypatch.setattr(module, "time", mock.Mock(time_ns=lambda: 2**63))


def whole(root):
    return facts_of(archmate.scan(root))


def facts_of(codebase):
    graph = codebase.graph
    return list(graph.nodes()), list(graph.edges()), list(graph.gaps()), graph.counts(), codebase.coverage


def cold(root):
    with tempfile.TemporaryDirectory() as empty, mock.patch.dict(os.environ, ARCHMATE_HOME=empty):
        return whole(root)


def write(file, text):
    before = file.stat().st_ctime_ns if file.exists() else 0
    file.write_text(text)
    while file.stat().st_ctime_ns == before:
        file.touch()


@pytest.mark.parametrize("loose_tokens", [24, 1])
@settings(max_examples=20)
@given(edits=st.lists(EDITS, min_size=3, max_size=8))
def test_after_any_edits_a_warm_graph_equals_a_cold_one(make_repo, loose_tokens, edits):
    root = make_repo(FILES)
    with mock.patch("archmate.store.tracking._MAX_LOOSE_TOKENS", loose_tokens):
        whole(root)
        for path, text in edits:
            (root / path).unlink(missing_ok=True) if text is None else write(root / path, text)
            assert whole(root) == cold(root)


@pytest.mark.parametrize(
    ("path", "text", "redone"),
    [
        ("j/Part.java", "package j;\n\nclass Part { void run() { int moved; } }", {"j/Part.java"}),
        ("j/Part.java", "package j; class Part { void run(int n) {} }", {"j/Part.java", "j/Base.java", "j/User.java"}),
        ("g/type.go", "package g\n\ntype T struct{ U }\ntype U struct{}", {"g/type.go"}),
        ("g/work.go", "package g\nfunc unused() {}", {"g/work.go"}),
        ("g/new.go", "package g\nfunc Make() T", {"g/new.go", "g/use.go", "main.go"}),
        ("j/New.java", "package j; class New {}", {"j/New.java"}),
    ],
)
def test_an_edit_redoes_only_what_it_can_affect(make_repo, path, text, redone):
    root = make_repo({path: text for path, text in FILES.items() if path.endswith((".java", ".go", ".mod"))})
    whole(root)
    write(root / path, text)
    with mock.patch.object(usages, "Usages", wraps=usages.Usages) as resolved:
        whole(root)
    assert {call.args[1] for call in resolved.call_args_list} == redone


def test_routes_that_another_process_finds_after_an_edit_are_the_same(make_repo, monkeypatch):
    monkeypatch.setenv("ARCHMATE_JOBS", "2")
    monkeypatch.setattr(workers, "can_fork", lambda: True)
    root = make_repo(FILES)
    whole(root)
    write(root / "api.py", VERSIONS["api.py"][1])
    codebase = archmate.scan(root)
    with mock.patch.object(collect, "collect", wraps=collect.collect) as interpreted_here:
        codebase.graph.counts()
    assert not interpreted_here.called
    assert [node.name for node in codebase.graph.nodes("endpoint")] == ["PUT /b"]
    assert facts_of(codebase) == cold(root)


def committed_state(root):
    """As `--since HEAD` reads it, with the working tree."""
    now = archmate.scan(root)
    return base_revision(now.repository, "HEAD", mock.Mock(include_tests=True), Job()).codebase, now


@settings(max_examples=8)
@given(edits=st.lists(EDITS, min_size=3, max_size=6), is_base_first=st.booleans())
def test_a_commit_and_the_working_tree_share_only_what_holds_for_both(make_repo, commit, edits, is_base_first):
    root = make_repo(FILES)
    commit(root)
    committed = cold(root)
    for number, (path, text) in enumerate(edits):
        (root / path).unlink(missing_ok=True) if text is None else write(root / path, text)
        pairs = list(zip(committed_state(root), (committed, cold(root)), strict=True))
        for codebase, expected in pairs if is_base_first else pairs[::-1]:
            assert facts_of(codebase) == expected
        if number == 1:
            commit(root)
            committed = cold(root)


def test_a_commit_resolves_only_the_files_that_differ_from_the_working_tree(make_repo, commit):
    root = make_repo({path: text for path, text in FILES.items() if path.endswith((".java", ".go", ".mod"))})
    commit(root)
    write(root / "j/Part.java", "package j;\n\nclass Part { void run() { int moved; } }")
    whole(root)
    with mock.patch.object(usages, "Usages", wraps=usages.Usages) as resolved:
        facts_of(committed_state(root)[0])
    assert [call.args[1] for call in resolved.call_args_list] == ["j/Part.java"]


def test_after_init_a_comparison_resolves_only_what_was_edited(cli, make_repo, commit, home, monkeypatch):
    monkeypatch.setenv("ARCHMATE_JOBS", "1")
    root = make_repo({path: text for path, text in FILES.items() if path.endswith((".java", ".go", ".mod"))})
    commit(root)
    assert cli("init", root).code == 0
    commit(root)
    write(root / "j/Part.java", "package j;\n\nclass Part { void run() { int moved; } }")
    with (
        mock.patch.object(usages, "Usages", wraps=usages.Usages) as resolved,
        mock.patch.object(changes, "check", wraps=changes.check) as checked,
    ):
        warm = cli("check", root, "--since", "HEAD", "--format", "json")
    assert [call.args[1] for call in resolved.call_args_list] == ["j/Part.java"]
    assert checked.call_count == 1
    shutil.rmtree(home / "cache/facts")
    assert cli("check", root, "--since", "HEAD", "--format", "json").out == warm.out


@pytest.mark.parametrize("first", range(3))
def test_a_name_that_a_go_package_gains_or_loses_is_looked_up_again(make_repo, first):
    texts = [*VERSIONS["g/work.go"][first:], *VERSIONS["g/work.go"]]
    root = make_repo({path: text for path, text in FILES.items() if path.endswith((".go", ".mod"))})
    for text in texts:
        write(root / "g/work.go", text)
        assert whole(root) == cold(root)


@pytest.mark.parametrize("others", [{}, {"k/Other.java": "package k; class Other {}"}])
def test_a_qualified_name_is_looked_up_again_when_its_class_appears(make_repo, others):
    root = make_repo({"j/User.java": "package j; class User { void use(k.Part part) { part.run(); } }"} | others)
    whole(root)
    (root / "k").mkdir(exist_ok=True)
    write(root / "k/Part.java", FILES["k/Part.java"])
    assert whole(root) == cold(root)
    assert any(edge.kind == "calls" for edge in whole(root)[1])


def test_a_deleted_file_that_git_still_lists_is_used_again_once_it_is_back(make_repo, commit):
    root = make_repo({path: text for path, text in FILES.items() if path.startswith("s/")})
    commit(root)
    (root / "s/Shelf.java").unlink()
    whole(root)
    write(root / "s/Shelf.java", FILES["s/Shelf.java"])
    assert whole(root) == cold(root)


def test_facts_are_shared_with_and_without_tests_only_where_tests_change_nothing(make_repo):
    tests = {
        "g/a_test.go": "package g\nfunc Make() U { return U{} }\nfunc (T) Stop() {}",
        "src/test/java/j/Part.java": "package j; class Extra extends Part {}",
        "p/tests/test_a.py": "from p import make\ndef test_it():\n make().run()",
    }
    root = make_repo(FILES | tests)
    expected = cold(root)
    facts_of(archmate.scan(root, tests=False))
    with mock.patch.object(usages, "Usages", wraps=usages.Usages) as resolved:
        assert whole(root) == expected
    assert {"t/user.ts", "j/User.java"}.isdisjoint(call.args[1] for call in resolved.call_args_list)


def test_ids_survive_moved_lines(make_repo):
    before, after = (whole(make_repo({path: "\n" * blank + text for path, text in FILES.items()})) for blank in (0, 3))
    assert [node.id for node in before[0]] == [node.id for node in after[0]]
    assert [edge[:3] for edge in before[1]] == [edge[:3] for edge in after[1]]


@pytest.mark.parametrize(
    "damage", [lambda data: b"", lambda data: data[:-9], lambda data: data.replace(b"run", b"xxx")]
)
def test_damage_to_any_one_file_of_the_store_is_harmless(make_repo, home, damage):
    root = make_repo(FILES)
    expected = whole(root)
    for stored in [path for path in home.rglob("*") if path.is_file()]:
        stored.write_bytes(damage(stored.read_bytes()))
        write(root / "j/User.java", FILES["j/User.java"])
        assert whole(root) == expected


def test_runs_at_once_agree_although_one_is_killed(make_repo):
    root = make_repo(FILES | {f"many/m{n}.py": f"import p\ndef f{n}():\n p.make().run()" for n in range(150)})
    command = [sys.executable, "-m", "archmate", "graph", root, "--format", "json"]
    killed, *runs = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(3)]
    outputs = {runs[0].communicate()[0]}
    killed.kill()
    killed.communicate()
    outputs |= {runs[1].communicate()[0], subprocess.check_output(command)}
    [output] = outputs
    assert (
        sum(edge["to"] == "function:p/a.py#A.run" and edge["kind"] == "calls" for edge in json.loads(output)["edges"])
        == 151
    )


def test_the_export_has_every_end_of_every_edge_and_marks_tests(cli, make_repo):
    root = make_repo(
        FILES
        | {
            "t/logo.svg": "",
            "t/page.ts": "import './logo.svg'",
            "tests/test_a.py": "import user\ndef test_use():\n user.use()",
        }
    )
    result = cli("graph", root, "--format", "json").json
    nodes = {node["id"]: node for node in result["nodes"]}
    assert len(nodes) == len(result["nodes"])
    assert {edge[end] for edge in result["edges"] for end in ("from", "to")} <= nodes.keys()
    assert nodes["function:tests/test_a.py#test_use"]["role"] == "test"
    assert f"{len(nodes)} nodes, {len(result['edges'])} edges" in cli("graph", root).out


BAD_INPUT = {
    "cyclic inheritance": {"A.java": "class A extends B { void f() { g(); } } class B extends A {}"},
    "a long line of ancestors": {"A.java": "".join(f"class T{n} extends T{n + 1} {{}}\n" for n in range(400))},
    "a long chain of inferred results": {
        "a.py": "class A:\n def run(self): ...\nclass B:\n def run(self): ...\ndef f0(): return A()\n"
        + "".join(f"def f{n + 1}(): return f{n}()\n" for n in range(500))
        + "f500().run()"
    },
    "results that need each other": {
        "a.ts": "class A { run() {} }\nfunction f() { return g() }\nfunction g() { return f() }\nf().run()"
    },
    "a long chain of calls": {"a.py": "class A:\n def f(self): return self\nA()" + ".f()" * 280},
    "thousands of overloads": {
        "A.java": "class A {" + "".join(f"void f(T{n} a) {{ f(1, 2); }}\n" for n in range(2000)) + "}"
    },
}


@pytest.mark.parametrize("files", BAD_INPUT.values(), ids=BAD_INPUT)
def test_what_is_past_the_bounds_is_a_gap(make_repo, files):
    *_, gaps, _, coverage = whole(make_repo(files))
    assert gaps or coverage.partly_parsed


def test_a_type_that_doubles_at_each_step_stays_small(scan):
    steps = "".join(f"const v{n + 1} = twice(v{n})\n" for n in range(200))
    text = f"class A {{ run() {{}} }}\nfunction twice<T>(a: T): [T, T] {{}}\nconst v0 = new A()\n{steps}v1[0].run()"
    assert len(scan({"a.ts": text}).graph.incoming("function:a.ts#A.run", "calls")) == 1


def shown(ref):
    return f"{ref.name}<{','.join(map(shown, ref.arguments))}>" if ref.arguments else ref.name


@pytest.mark.parametrize(
    ("written", "parsed"),
    [
        ("Map<String, List<? extends a.B>>[]", "[]<Map<String,List<a.B>>>"),
        ("map[string][]*gin.Context", "map<string,[]<gin.Context>>"),
        ("func(a, b int, c ...T) (x *X, err error)", "-><int,int,[]<T>,()<X,error>>"),
        ("suspend Route.(call: Call) -> Unit?", ".-><Route,Call,Unit>"),
        ("(a?: A, ...rest: B[]) => C | null", "-><A,[]<B>,|<C,null>>"),
        ("{ a: A b?: [B, C][] }", "{}<a<A>,b<[]<()<B,C>>>>"),
        ("T extends A ? B : T extends C ? D : never", "|<B,D,never>"),
        ("Optional['a.B']", 'Optional<"<a.B>>'),
    ],
)
def test_types_of_every_language_parse_into_one_structure(written, parsed):
    assert shown(parse_type(written)) == parsed


@given(
    st.lists(
        st.sampled_from([*"<>()[]{},:?|&*.'\"", "A", "=>", "->", "...", "func", "map", "extends", " "]), max_size=30
    )
)
def test_any_text_parses_as_a_type(tokens):
    assert isinstance(parse_type("".join(tokens)), TypeRef)
