import pytest


@pytest.fixture
def risks(cli, make_repo):
    """`risks(files_or_folder, "cycle")` are the review's risks of that kind, or of any."""

    def review(source, kind=None):
        outcome = cli("review", make_repo(source) if isinstance(source, dict) else source, "--format", "json")
        assert outcome.code == 0, outcome.err
        return [risk for risk in outcome.json["risks"] if kind in (None, risk["kind"])]

    return review
