import pytest


def manifest_of(scan, path, text):
    (manifest,) = scan({"a.py": "", path: text}).manifests
    return manifest


@pytest.mark.parametrize(
    ("path", "text"),
    [
        (
            "pyproject.toml",
            """
            [project]
            name = "shop"
            dependencies = ["Flask_Login[x]>=1; python_version > '3'"]
            scripts = { shop = "shop:main" }
            [dependency-groups]
            dev = ["pytest==8", "flask-login", "shop[all]", { include-group = "x" }]
            """,
        ),
        (
            "pyproject.toml",
            """
            [tool.poetry]
            name = "shop"
            dependencies = { python = "^3.11", Flask-Login = { version = ">=1" } }
            group.test.dependencies = { pytest = "8" }
            scripts = { shop = "shop:main" }
            """,
        ),
        (
            "setup.cfg",
            """
            [metadata]
            name = shop
            [options]
            install_requires =
                flask-login >= 1
            [options.extras_require]
            test = pytest==8
            [options.entry_points]
            console_scripts =
                shop = shop:main
            """,
        ),
    ],
)
def test_each_format_gives_the_same_manifest(scan, path, text):
    manifest = manifest_of(scan, path, text)
    assert (manifest.name, manifest.entry_points) == ("shop", ("shop",))
    assert manifest.libraries == [("flask-login", ">=1", False), ("pytest", "8", True)]


@pytest.mark.parametrize(
    ("path", "development"),
    [("requirements.txt", False), ("requirements-dev.txt", True), ("requirements/test.txt", True)],
)
def test_requirements_files(scan, path, development):
    text = "\ufeff# pins\r\n-r base.txt\r\nDjango==5.2 \\\r\n  --hash=sha256:00\r\n\r\n-e git+https://x.invalid/a#egg=b\r\n"
    assert manifest_of(scan, path, text.encode()).libraries == [("django", "5.2", development), ("b", "", development)]


def test_a_broken_manifest_is_in_the_coverage(scan):
    codebase = scan({"a.py": "", "pyproject.toml": "[project"})
    assert not codebase.manifests
    assert [problem.file for problem in codebase.coverage.skipped] == ["pyproject.toml"]
