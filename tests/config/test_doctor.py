from fake_model import Calls, Say, Status


def statuses(outcome):
    return {check["name"]: check["status"] for check in outcome.json["checks"]}


def test_with_no_model_nothing_fails_and_the_way_to_one_is_shown(cli):
    outcome = cli("doctor")
    assert outcome.code == 0
    assert "ok Encoder" in outcome.out and "ARCHMATE_MODEL" in outcome.out


def test_a_working_model_passes_even_if_it_runs_into_the_probes_length_limit(cli, fake_model):
    fake_model.reply(Say(reasoning="Let me think", end="length"), Calls("ping"))
    outcome = cli("doctor", "--format", "json")
    assert (outcome.code, statuses(outcome)["Model fake"]) == (0, "ok")


def test_a_fallback_does_not_hide_a_failure(cli, fake_model):
    fake_model.configure('fallback = ["spare"]\n[models.spare]\nmodel = "spare"\nbase_url = "{url}"')
    fake_model.default = lambda body: "OK" if body["model"] == "spare" else Status(401)
    outcome = cli("doctor", "--format", "json")
    assert (outcome.code, statuses(outcome)["Model fake"], statuses(outcome)["Model spare"]) == (2, "failed", "warning")
    assert "api_key_env" in outcome.out and "tools = false" in outcome.out


def test_broken_settings_are_a_finding(cli, home):
    (home / "archmate.toml").write_text("modles = 1")
    outcome = cli("doctor")
    assert outcome.code == 2 and "Did you mean models" in outcome.out


def test_a_missing_encoder_says_how_to_get_it(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("ARCHMATE_ENCODER", str(tmp_path))
    outcome = cli("doctor", "--format", "json")
    assert (outcome.code, statuses(outcome)["Encoder"]) == (2, "failed")
    assert "Hugging Face" in outcome.out
