def test_a_path_that_no_go_mod_requires_is_unresolved(scan):
    paths = ["net/http", "C", "example.org/log/v2/json", "example.org/logger", "shared/money"]
    codebase = scan(
        {
            "api/go.mod": "module example.org/api\nrequire example.org/log/v2 v2.0.0",
            "api/main.go": "package main\n" + "".join(f'import "{path}"\n' for path in paths),
            "shared/go.mod": "module shared",
            "shared/money/money.go": "package money",
        }
    )
    assert [use.name for use in codebase.coverage.unresolved_imports] == paths[-2:]
