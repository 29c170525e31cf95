import pytest


@pytest.mark.llama
def test_a_real_server_takes_the_prompt_and_answers(llama_server, home, explain, shop):
    (home / "archmate.toml").write_text(
        f'[models.real]\nmodel = "m"\nbase_url = "{llama_server}/v1"\nmax_output_tokens = 60'
    )
    result = explain("where are refunds issued?", shop).json
    assert result["answer"]
    assert result["model_error"] is None or "length" in result["model_error"] or "limit" in result["model_error"]
