from concurrent.futures import ThreadPoolExecutor
from itertools import product

import pytest

from archmate.embedding.encoder import load_encoder, unit
from archmate.errors import UsageError
from archmate.events import Notice, Progress, listening
from archmate.functions.intents import function_routes, off_topic_examples
from archmate.functions.mentions import find_mentions
from archmate.routing.local.encoded import encoded_in_advance
from archmate.routing.local.examples import Examples
from archmate.routing.local.router import LocalRouter
from archmate.routing.local.stages import LAYERS
from archmate.routing.route import Route

WEATHER = Route(
    "weather",
    examples=[
        "will it rain tomorrow",
        "what is the weather like today",
        "how hot is it outside",
        "is it going to snow this weekend",
        "show me the weather forecast",
        "do I need an umbrella",
    ],
)
MUSIC = Route(
    "music",
    examples=[
        "play some jazz",
        "put on my playlist",
        "skip this song",
        "I want to listen to rock music",
        "play the new album",
        "turn the music up",
    ],
)
LANGUAGES = [Route("Python", "适合回答关于 Python 编程的问题"), Route("Golang", "适合回答关于 Golang 编程的问题")]


def events_of(action):
    events = []
    with listening(events.append):
        action()
    return events


def wrongly_routed(router, expected):
    chosen = {text: router.decide(find_mentions(text).neutral).route for text in expected}
    return {text: route for text, route in chosen.items() if route != expected[text]}


def test_a_decision_explains_itself():
    decision = LocalRouter([WEATHER, MUSIC]).decide("Will it rain on Sunday?")

    assert (decision.route, decision.decided_by) == ("weather", "local")
    assert [candidate.route for candidate in decision.candidates] == ["weather", "music"]
    assert decision.confidence == decision.candidates[0].probability > 0.8
    assert decision.nearest[0].example == "will it rain tomorrow"


@pytest.mark.parametrize(
    "text", ["Wird es morgen regnen?", "明天会下雨吗", "Завтра будет дождь?", "明日は雨が降りますか"]
)
def test_english_examples_serve_other_languages(text):
    assert LocalRouter([WEATHER, MUSIC]).decide(text).route == "weather"


@pytest.mark.parametrize("text", ["", " \n", "🎉🎉", "?!", "\0\ud800", "transfer money to my savings account"])
def test_it_abstains_on_what_fits_no_route(text):
    decision = LocalRouter([WEATHER, MUSIC]).decide(text)

    assert (decision.route, decision.decided_by) == (None, "default")


@pytest.mark.parametrize(
    "ending", ["\nwill it rain on Sunday?", ". Will it rain on Sunday? Thanks!", "\n明天会下雨吗？\n\n"]
)
def test_the_question_at_the_end_of_a_huge_paste_is_found(ending):
    paste = "12:00:01 INFO worker finished a job in 31 ms\n" * 25_000

    assert LocalRouter([WEATHER, MUSIC]).decide(paste.strip() + ending).route == "weather"


def test_a_chinese_request_goes_by_its_subject_and_not_its_turn_of_phrase(tmp_path):
    routes = [
        Route("tea", examples=["绿茶冲泡水温", "红茶保存期限", "乌龙茶产地"]),
        Route("shoes", examples=["帮我看看鞋怎么洗", "我想买跑鞋", "皮鞋有没有大码"]),
    ]
    by_spelling = LocalRouter(routes, encoder_folder=tmp_path)

    assert by_spelling.decide("我想买红茶").candidates[0].route == "tea"
    assert by_spelling.decide("有没有绿茶").candidates[0].route == "tea"


def test_a_single_route_does_not_take_everything():
    router = LocalRouter([WEATHER])

    assert router.decide("is it going to rain this weekend").route == "weather"
    assert router.decide("transfer money to my savings account").route is None


def test_five_hundred_routes():
    verbs = ["buy", "sell", "repair", "insure", "paint", "rent", "clean", "weigh", "ship", "recycle"]
    kinds = ["wooden", "electric", "antique", "foldable", "gigantic"]
    things = ["bicycle", "piano", "ladder", "boat", "table", "lamp", "fence", "clock", "sofa", "wheelbarrow"]
    jobs = [" ".join(words) for words in product(verbs, kinds, things)]
    router = LocalRouter([Route(job, examples=[f"I want to {job}", f"help me {job}", f"{job} now"]) for job in jobs])

    assert router.decide("please repair antique clock").candidates[0].route == "repair antique clock"
    assert router.decide("what is the capital of Peru").route is None


def test_an_example_under_two_routes_goes_to_neither():
    routes = [Route(route.name, examples=[*route.examples, "Sunny afternoon"]) for route in (WEATHER, MUSIC)]

    decision = LocalRouter(routes).decide("sunny  afternoon!")

    assert decision.route is None
    assert {(candidate.route, candidate.probability) for candidate in decision.candidates} == {
        ("weather", 0.5),
        ("music", 0.5),
    }


@pytest.mark.parametrize(
    ("routes", "cause"),
    [
        ([], "no routes"),
        ([WEATHER, WEATHER], "Two routes are named 'weather'"),
        ([Route("bare", " ", ["", "…"])], "needs a description or examples"),
        ([Route("one", examples="a single text")], "must be a list"),
        ([Route("big", examples=[f"case {number}" for number in range(12_001)])], "the limit is 12,000"),
    ],
)
def test_unusable_routes_are_refused(routes, cause):
    with pytest.raises(UsageError, match=cause):
        LocalRouter(routes)


def test_the_fit_is_kept_until_the_routes_change():
    def learns(routes):
        events = events_of(lambda: LocalRouter(routes).decide("who wrote Hamlet"))
        return any(isinstance(event, Progress) for event in events)

    assert learns([WEATHER, MUSIC])
    assert not learns([WEATHER, MUSIC])
    assert learns([WEATHER, Route("music", examples=[*MUSIC.examples, "sing to me"])])


def test_a_damaged_cache_changes_nothing(home):
    before = LocalRouter([WEATHER, MUSIC]).decide("is a storm coming")
    files = list(home.rglob("*.npz"))
    for number, path in enumerate(files):
        path.write_bytes(path.read_bytes()[: 100 * number])

    assert files
    assert LocalRouter([WEATHER, MUSIC]).decide("is a storm coming") == before


def test_threads_share_a_router():
    texts = ["is a storm coming", "next track", "who wrote Hamlet", "明天冷吗"] * 4
    with ThreadPoolExecutor(8) as pool:
        together = list(pool.map(LocalRouter([WEATHER, MUSIC]).decide, texts))

    assert together == list(map(LocalRouter([WEATHER, MUSIC]).decide, texts))


def test_common_requests_never_ask_for_the_encoder(tmp_path):
    router = LocalRouter(function_routes(), off_topic=off_topic_examples(), encoder_folder=tmp_path)
    expected = {
        "介绍一下这个系统": "introduce_system",
        "what is layered style": "layered_style",
        "检查 API 规范": "api_governance",
        "检查基础规范情况": "foundation_governance",
        "检查API规范。": "api_governance",
        "介绍一下这个系统 https://git.example.com/acme/api-generator.git": "introduce_system",
        "please list all the endpoints": "list_endpoints",
    }

    def route_all():
        assert wrongly_routed(router, expected) == {}

    assert events_of(route_all) == []


def test_routing_goes_on_without_the_encoder_and_says_so_once(tmp_path):
    router = LocalRouter([WEATHER, MUSIC, *LANGUAGES], encoder_folder=tmp_path)
    expected = {"who wrote Hamlet": None, "play jazz": "music", "python 如何写入文件": "Python", "who is she": None}

    def route_all():
        assert wrongly_routed(router, expected) == {}

    (notice,) = events_of(route_all)
    assert isinstance(notice, Notice)
    assert f"{tmp_path} lacks config.json" in notice.text


EXPERT_REQUESTS = {
    "python 如何写入文件": "Python",
    "Golang 中如何启动协程": "Golang",
    "how do I read a file in Python": "Python",
    "用python写一个爬虫": "Python",
    "go 的 map 是线程安全的吗": "Golang",
    "What are generics like in Go?": "Golang",
    "Java 如何写入文件": None,
    "Python 和 Golang 哪个快": None,
    "今天天气怎么样": None,
    "will it rain in Oslo tomorrow": None,
    "I want to go home": None,
}


def test_experts_need_only_a_description():
    assert wrongly_routed(LocalRouter(LANGUAGES), EXPERT_REQUESTS) == {}


def test_experts_and_functions_leave_each_other_their_requests():
    router = LocalRouter([*function_routes(), *LANGUAGES], off_topic=off_topic_examples())
    for_functions = {
        "这个 Golang 项目有哪些接口": "list_endpoints",
        "does this Python project have circular imports": "foundation_governance",
        "does it have cycles in https://git.example.com/acme/python-api.git?": "foundation_governance",
        "Zeige mir alle Endpunkte": "list_endpoints",
        "how many floors has this tower": None,
    }

    assert wrongly_routed(router, EXPERT_REQUESTS | for_functions) == {}


def test_small_talk_around_a_request_does_not_hide_it(fitted_router):
    router = LocalRouter(function_routes(), off_topic=off_topic_examples())
    expected = {
        '介绍一下这个系统，"谢谢" it\'s $5': "introduce_system",
        "画出领域模型。另外今天天气不错": "domain_model",
        "Good morning! Hope you had a nice weekend. Could you lint our API? Cheers, Tom": "api_governance",
        "my resume is attached, give me an overview": None,
        "我想减肥，帮我设计一个方案": None,
    }

    assert wrongly_routed(router, expected) == {}


def test_a_routes_name_counts_as_an_example():
    examples = ["my parcel never came", "the box arrived crushed", "where is the courier"]
    router = LocalRouter([WEATHER, MUSIC, Route("shipping_costs", examples=examples)])

    assert router.decide("what are the shipping costs").route == "shipping_costs"


def test_the_functions_examples_come_encoded_as_the_encoder_would():
    texts = Examples(function_routes(), off_topic_examples()).texts
    shipped = {text: layers for text in texts if (layers := encoded_in_advance(text)) is not None}

    assert len(shipped) > 0.95 * len(texts), "run scripts/encode_examples.py"
    for text in list(shipped)[::100]:
        assert (unit(shipped[text]) * unit(load_encoder().layer_means(text, LAYERS))).sum(axis=1).min() > 0.97


def test_a_library_implies_its_language_and_another_language_goes_to_neither():
    expected = {
        "How do I build a REST API with FastAPI?": "Python",
        "goroutine 泄漏怎么排查": "Golang",
        "How do I write a for loop in Java?": None,
    }
    assert wrongly_routed(LocalRouter(LANGUAGES), expected) == {}
