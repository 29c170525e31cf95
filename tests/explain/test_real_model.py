import pytest


@pytest.mark.llama
def test_a_real_server_takes_the_prompt_and_starts_an_answer(llama_server, home, explain, shop):
    (home / "archmate.toml").write_text(
        f'[models.real]\nmodel = "m"\nbase_url = "{llama_server}/v1"\nmax_output_tokens = 60'
    )
    result = explain("where are refunds issued?", shop).json
    assert result["answer"]
    assert result["sources"][0]["file"] == "shop/refunds.py"
