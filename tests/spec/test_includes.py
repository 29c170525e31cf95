import pytest

from archmate.errors import RulesError
from archmate.spec import LAYERS, load, parse

CODE = {"app.py": ""}
RULES = 'foundation { forbid_library("os") }'


def test_later_definitions_override_earlier_ones(make_repo):
    root = make_repo(
        {
            "company/base.rules": 'include("api.rules"); foundation { forbid_library("a", "b") }',
            "company/api.rules": 'rest_api { status_code(200); no_verbs(); misc("one"); misc("two") }',
            "archmate.rules": """include("company/base.rules")
                rest_api { status_code(201); no_verbs() { severity("off") }; misc("three"); misc("four") }
                foundation { forbid_library("b") { severity("off") }; forbid_library("c") }""",
        }
    )
    stated = [value for rule in load(root / "archmate.rules").rules for value in (rule.values or [rule.id])]
    assert sorted(stated) == ["201", "a", "c", "four", "three"]


def test_a_preset_can_be_moved_widened_and_narrowed():
    spec = parse("""include("preset:ddd")
        foundation { layered {
            layer("domain") { path("core/**") }
            layer("application") { forbid_library("flask") }
            dependency { "domain" dependedOn "infrastructure"; "interface" notDependedOn "domain" }
        } }""")
    assert spec.layers["domain"][1:4] == ((), ("core/**",), False)
    assert spec.layers["application"].patterns
    allowed = spec.groups[LAYERS].allowed
    assert allowed["domain", "infrastructure"] and allowed["application", "domain"]
    assert not allowed["interface", "domain"]


def test_a_narrower_naming_rule_adds_and_a_wider_one_replaces():
    def styles(block):
        rules = parse(f'include("preset:naming"); foundation {{ naming {{ class_level {{ {block} }} }} }}').rules
        return [rule.values for rule in rules if rule.scope == "class_level"]

    assert styles('style("SnakeCase")') == [("SnakeCase",)]
    assert len(styles('kind("enum"); style("SnakeCase")')) == 5


def test_an_include_loop_is_named(make_repo):
    root = make_repo({"a.rules": 'include("b.rules")', "b.rules": 'include("./a.rules")'})
    with pytest.raises(RulesError, match=r"loop: a\.rules -> b\.rules -> a\.rules"):
        load(root / "a.rules", name="a.rules")


def test_includes_that_double_at_each_level_are_stopped(make_repo):
    root = make_repo({f"{n}.rules": f'include("{n + 1}.rules", "{n + 1}.rules")' for n in range(40)} | {"40.rules": ""})
    with pytest.raises(RulesError, match="more than 100 includes"):
        load(root / "0.rules")


@pytest.mark.parametrize("target", ["../outside.rules", "link.rules", "linked/outside.rules", ".git/kept.rules"])
def test_a_repository_includes_only_its_own_files_unless_named_with_spec(target, make_repo, cli):
    root = make_repo(CODE | {"archmate.rules": f'include("{target}")', ".git/kept.rules": RULES})
    (root.parent / "outside.rules").write_text(RULES)
    (root / "link.rules").symlink_to(root.parent / "outside.rules")
    (root / "linked").symlink_to(root.parent)
    outcome = cli("check", root)
    assert outcome.code == 2 and "is outside" in outcome.err
    assert cli("check", root, "--spec", root / "archmate.rules").code == 0


@pytest.mark.parametrize("name", ["archmate.rules", "archmate.baseline"])
def test_a_link_out_of_the_repository_is_not_read(name, make_repo, cli):
    root = make_repo(CODE)
    (root.parent / "private").write_text("private words")
    (root / name).symlink_to(root.parent / "private")
    outcome = cli("check", root)
    assert outcome.code == 2 and "not read" in outcome.err and "private words" not in outcome.err
