import pytest

from archmate.config.settings import MODEL_USERS, load_settings
from archmate.errors import ConfigError
from archmate.functions.registry import FUNCTIONS

SMALL = '[models.small]\nmodel = "qwen3"\nbase_url = "http://127.0.0.1:11434/v1"\n'
LARGE = SMALL.replace("small", "large")
BOTH = f'default_model = "small"\n{SMALL}'


@pytest.fixture
def load(tmp_path):
    def written(text):
        (tmp_path / "team.toml").write_bytes(text.encode())
        return load_settings(tmp_path / "team.toml")

    return written


def test_a_key_alone_sets_up_no_model(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "abc")
    assert not load_settings().models


def test_one_model_needs_no_file(monkeypatch):
    monkeypatch.setenv("ARCHMATE_MODEL", "qwen3")
    monkeypatch.setenv("OPENAI_BASE_URL", "http://127.0.0.1:11434/v1/")
    monkeypatch.setenv("OPENAI_API_KEY", "abc\n")
    settings = load_settings()
    model = settings.models[settings.default_model]
    assert (model.model, model.address, model.key) == ("qwen3", "http://127.0.0.1:11434/v1", "abc")


def test_the_environment_overrides_the_users_file_but_not_a_named_one(home, load, monkeypatch):
    (home / "archmate.toml").write_text(BOTH + LARGE)
    monkeypatch.setenv("ARCHMATE_MODEL", "large")
    assert load_settings().default_model == "large"
    assert load(BOTH + LARGE).default_model == "small"


def test_a_file_in_the_current_folder_is_never_read(tmp_path, monkeypatch):
    (tmp_path / "archmate.toml").write_text(SMALL)
    monkeypatch.chdir(tmp_path)
    assert not load_settings().models


def test_a_file_as_windows_saves_it_reads_the_same(load):
    assert load("\ufeff" + SMALL.replace("\n", "\r\n\r\n")) == load(SMALL)
    assert load(SMALL).default_model == "small"


def test_the_encoder_is_found_from_the_file_or_the_environment(load, tmp_path, monkeypatch):
    monkeypatch.delenv("ARCHMATE_ENCODER", raising=False)
    assert load('encoder = "minilm"').encoder == tmp_path / "minilm"
    monkeypatch.setenv("ARCHMATE_ENCODER", str(tmp_path / "other"))
    assert load('encoder = "minilm"').encoder == tmp_path / "other"


def test_private_paths_match_as_in_gitignore_whatever_their_case(load):
    audit = load('[audit]\nprivate_paths = ["secrets/", "*.pem", "./conf/prod*"]').audit
    assert all(map(audit.is_private, ["app/Secrets/a.py", "x/y.PEM", "conf/prod.yml"]))
    assert not any(map(audit.is_private, ["app/secrets.py", "conf/dev.yml"]))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('default_modle = "x"', "no setting default_modle. Did you mean default_model"),
        (SMALL + "time_out = 3", "models.small.time_out. Did you mean timeout"),
        (SMALL + 'default_model = "small"', "default_model must stand above the first table"),
        (SMALL + 'timeout = "3"', "timeout must be a number"),
        (SMALL + "timeout = nan", "timeout must be a finite number"),
        (SMALL + "timeout = 0", "timeout must be above 0"),
        (SMALL + "retries = true", "retries must be a whole number"),
        (SMALL + "parameters = { seed = 2024-01-01 }", "parameters can hold only"),
        (SMALL + 'provider = "ollama"', "one of: openai, anthropic"),
        (SMALL + 'fallback = ["smal"]', "unknown model 'smal'. Did you mean small"),
        (SMALL + 'fallback = ["small"]', "loop: small -> small"),
        (f'{BOTH}fallback = ["large"]\n{LARGE}fallback = ["small"]', "loop: small -> large -> small"),
        (SMALL + 'api_key_env = "UNSET_KEY"', "UNSET_KEY is not set"),
        (SMALL + LARGE, "default_model is needed"),
        (SMALL.replace("http://", ""), "must look like http"),
        ("[models.a]\n", "models.a.model is needed"),
        ('[models.gpt-4.1]\nmodel = "x"', 'Write [models."gpt-4.1"]'),
        ('[models.a]\nmodel = "gpt"', "OPENAI_API_KEY is not set"),
        ('[[models]]\nmodel = "x"', "models must be a table"),
        ('[experts.Go]\nprompt = "x"', "experts.Go needs a description"),
        ('[experts.Go]\ndescription = "x"\nmodel = "big"', "experts.Go.model names the unknown model 'big'"),
        ('[experts.auto]\ndescription = "x"', "reserved"),
        (SMALL + '[functions]\nexplain = "small"', "Did you mean explain_code"),
        ("[audit]\npatterns = ['(?<=a)b']", "Pattern 1 of audit.patterns"),
        ("[audit]\npatterns = ['a*']", "matches empty text"),
        ("a = \n", "line 1"),
        pytest.param("a = " + "[" * 5000, "nested too deeply", id="nesting"),
    ],
)
def test_a_mistake_is_named_with_its_file(load, text, message):
    with pytest.raises(ConfigError) as error:
        load(text)
    assert message in str(error.value) and "team.toml" in str(error.value)


@pytest.mark.parametrize(
    "text",
    [
        SMALL + 'api_key = "sk-9f2c77"',
        SMALL + 'api_key_env = "sk-9f2c77"',
        SMALL + 'api_key_env = "gsk_9f2c77"',
        SMALL.replace("//", "//me:9f2c77@"),
    ],
)
def test_a_key_in_the_wrong_place_is_not_repeated(load, text):
    with pytest.raises(ConfigError) as error:
        load(text)
    assert "9f2c77" not in str(error.value)


def test_a_named_file_must_exist(tmp_path):
    with pytest.raises(ConfigError, match=r"nowhere\.toml"):
        load_settings(tmp_path / "nowhere.toml")


def test_every_function_that_can_call_a_model_can_be_given_one():
    callers = {name for name, function in FUNCTIONS.items() if function.routed or function.narrated}
    assert set(MODEL_USERS) == callers | {"route"}
