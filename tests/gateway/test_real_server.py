import json

import pytest

pytestmark = [pytest.mark.llama, pytest.mark.parametrize("model", ["openai", "anthropic"])]


def test_the_official_client_gets_the_same_answer_streamed_or_not(gateway, llama_model, model):
    client = gateway()
    request = {"model": model, "messages": [{"role": "user", "content": "What is the capital of France?"}]}
    whole = client.chat.completions.create(**request, max_tokens=8)
    *chunks, last = client.chat.completions.create(
        **request, max_tokens=8, stream=True, stream_options={"include_usage": True}
    )
    assert "Paris" in whole.choices[0].message.content
    assert "Paris" in "".join(chunk.choices[0].delta.content or "" for chunk in chunks)
    assert last.usage.prompt_tokens == whole.usage.prompt_tokens > 0


def test_a_tool_is_called_and_its_result_is_taken(gateway, llama_model, model):
    client = gateway()
    city = {"type": "object", "properties": {"city": {"enum": ["Paris"]}}, "required": ["city"]}
    tools = [{"type": "function", "function": {"name": "weather", "description": "The weather", "parameters": city}}]
    earlier = {"id": "a", "type": "function", "function": {"name": "weather", "arguments": '{"city": "Paris"}'}}
    messages = [
        {"role": "user", "content": "Weather in Paris?"},
        {"role": "assistant", "tool_calls": [earlier]},
        {"role": "tool", "tool_call_id": "a", "content": "Sunny"},
        {"role": "assistant", "content": "It is sunny."},
        {"role": "user", "content": "Weather in Paris?"},
    ]
    with client.chat.completions.stream(model=model, messages=messages, tools=tools, tool_choice="required") as stream:
        call = stream.get_final_completion().choices[0].message.tool_calls[0]
    assert (call.function.name, json.loads(call.function.arguments)) == ("weather", {"city": "Paris"})
