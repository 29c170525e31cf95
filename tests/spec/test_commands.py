from archmate.analysis.spec_diagrams import diagrams_of
from archmate.spec import parse

DESIGN = """
include("preset:mvvm")
domain { context_map("Library") {
    context("Lending") { aggregate("Loan") {} }
    mapping { context("Lending") dependedOn context("Catalogue") }
} }
architecture { system("Branch") {
    component("Desk") { module("Returns") {} }; component("Store") {}
    connection("Desk" to "Store") {}
} }
caseflow("Borrowing", defaultRole = "Reader") {
    activity("Borrow") {
        task("Find") { story = listOf("By title"); stories += "By author" }
        task("Lend") { role = "Clerk" }
    }
    story("By title") { scene("Found") { Given("a book"); When("I search"); Then("I see it") } }
}
concepts {
    val reader = Concept("Reader") { behavior("Ask", "for a book"); behaviors = listOf("Return") }
    val clerk = concept("Clerk", "staff") {}
    relations { reader["Ask"] perform clerk; reader["Return"].perform(clerk) { condition("late").action("fine") } }
}
composable { channels {}; records { } }
"""


def test_each_kind_is_drawn():
    layers, domain, system, flow, concepts = diagrams_of(parse(DESIGN))
    assert ("viewmodel", "model") in [arrow[:2] for arrow in layers.arrows]
    assert [box[1:3] for box in domain.boxes] == [("Lending", ("Loan",)), ("Catalogue", ("(not declared)",))]
    assert [arrow[:2] for arrow in system.arrows] == [("Desk", "Store")]
    assert ("Find", ("By title", "By author")) in [box[1:3] for box in flow.boxes]
    assert [arrow.label for arrow in flow.arrows] == ["Reader", "", "Clerk"]
    assert [arrow[:3] for arrow in concepts.arrows] == [("Reader", "Clerk", "Ask, Return [late]")]


def test_draw_gives_every_diagram_or_the_kind_asked_for(make_repo, cli):
    file = make_repo({"a.rules": DESIGN}) / "a.rules"
    assert all(word in cli("spec", "draw", file, "--format", "svg").out for word in ("Lending", "Desk", "Clerk"))
    assert "Desk" not in cli("spec", "draw", file, "--kind", "domain", "--format", "mermaid").out
    assert cli("spec", "draw", "preset:rest").code == 2


def test_check_lists_errors_and_warnings(make_repo, cli):
    root = make_repo({"good.rules": DESIGN, "bad.rules": "rest_api {\n  no_verb()\n}"})
    good, bad = cli("spec", "check", root / "good.rules"), cli("spec", "check", root / "bad.rules")
    assert good.code == 0 and "warning: No context 'Catalogue'" in good.out
    assert bad.code == 2 and "bad.rules:2:3: error" in bad.out and "Did you mean no_verbs?" in bad.out


def test_fmt_prints_unless_told_to_write(make_repo, cli):
    messy = '\n\nrest_api\n{ status_code( 200,404 );  // few\n\n\n\tno_verbs(){severity("info")};\n\n}'
    tidy = 'rest_api {\n    status_code(200, 404); // few\n\n    no_verbs() { severity("info") }\n}\n'
    file = make_repo({"a.rules": messy.encode()}) / "a.rules"
    assert (cli("spec", "fmt", file).out, file.read_text()) == (tidy, messy)
    cli("spec", "fmt", file, "--write")
    assert file.read_text() == tidy


def test_fmt_leaves_a_broken_file_alone(make_repo, cli):
    file = make_repo({"a.rules": "rest_api {  misc("}) / "a.rules"
    assert cli("spec", "fmt", file, "--write").code == 2
    assert file.read_text() == "rest_api {  misc("
