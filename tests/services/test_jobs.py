import pytest
from services.systems import boot, edges, java

AMQP = ("org.springframework.amqp.core.*", "org.springframework.amqp.rabbit.annotation.*")
TEMPLATE = "org.springframework.amqp.rabbit.core.RabbitTemplate"


def jobs(codebase):
    return {node.name: (node.details["kind"], node.details["schedule"]) for node in codebase.graph.nodes("job")}


def go(imported, code):
    return {"go.mod": "module shop", "a.go": f"package shop\nimport {imported}\n{code}"}


@pytest.mark.parametrize(
    ("files", "handler", "schedule"),
    [
        (
            java(
                "a",
                "A",
                'class A { @Scheduled(cron = "0 1") void go() {} }',
                "org.springframework.scheduling.annotation.*",
            ),
            "A.go",
            "0 1",
        ),
        (java("a", "A", "class A implements Job { public void execute() {} }", "org.quartz.Job"), "A.execute", ""),
        (
            java(
                "a",
                "A",
                "class A { ScheduledExecutorService s; void start() { s.scheduleAtFixedRate(this::go, 1, 1, null); } "
                "void go() {} }",
                "java.util.concurrent.*",
            ),
            "A.go",
            "",
        ),
        (
            {
                "A.kt": (
                    "import org.springframework.scheduling.annotation.Scheduled\nclass A {\n"
                    "@Scheduled(fixedRate = 5)\nfun go() {}\n}"
                )
            },
            "A.go",
            "fixedRate 5",
        ),
        ({"a.ts": "import { Cron } from '@nestjs/schedule'\nclass A { @Cron('0 1') go() {} }"}, "A.go", "0 1"),
        ({"a.js": "const cron = require('node-cron')\nfunction go() {}\ncron.schedule('0 1', go)"}, "go", "0 1"),
        (
            {
                "a.py": (
                    "from apscheduler.schedulers.background import BackgroundScheduler\ndef go(): pass\n"
                    "BackgroundScheduler().add_job(go, 'cron')"
                )
            },
            "go",
            "cron",
        ),
        (
            go(
                '"github.com/robfig/cron/v3"',
                'func sweep() {}\nfunc a() { c := cron.New(); c.AddFunc("@daily", sweep) }',
            ),
            "sweep",
            "@daily",
        ),
    ],
)
def test_a_scheduled_job_leads_to_its_handler(scan, files, handler, schedule):
    codebase = scan(files)
    assert jobs(codebase) == {handler: ("scheduled", schedule)}
    assert edges(codebase, "handles") == {(handler, handler)}


def test_an_annotation_of_the_same_name_from_elsewhere_is_no_job(scan):
    assert jobs(scan(java("a", "A", "class A { @Scheduled void go() {} }", "com.acme.Scheduled"))) == {}


def test_the_implementations_of_a_projects_own_job_interface_are_jobs(scan):
    runner = (
        "class Runner implements Job { Context c; public void execute() { c.getBean(name, Work.class); "
        "run(null); } void run(Work w) { w.go(); } }"
    )
    files = java("a", "Runner", runner, "org.quartz.Job") | java("a", "Work", "interface Work { void go(); }")
    assert set(jobs(scan(files | java("a", "Sweep", "class Sweep implements Work { public void go() {} }")))) == {
        "Runner.execute",
        "Sweep.go",
    }


@pytest.mark.parametrize(
    ("files", "topic"),
    [
        (
            java(
                "a",
                "A",
                "class A { KafkaTemplate<A, A> k; void send() { Message<A> m = MessageBuilder.withPayload(this)"
                '.setHeader(KafkaHeaders.TOPIC, "paid").setHeader(KafkaHeaders.KEY, "k").build(); k.send(m); } '
                '@KafkaListener(topics = "paid") void hear() {} }',
                "org.springframework.kafka.core.KafkaTemplate",
                "org.springframework.kafka.annotation.KafkaListener",
            ),
            "kafka:paid",
        ),
        (
            boot("a", settings="shop.topic: paid")
            | java(
                "a",
                "A",
                'class A { KafkaTemplate<A, A> k; static final String T = "paid"; '
                'void send() { k.send(T, this); } @KafkaListener(topics = "${shop.topic}") void hear() {} }',
                "org.springframework.kafka.core.KafkaTemplate",
                "org.springframework.kafka.annotation.KafkaListener",
            ),
            "kafka:paid",
        ),
        (
            java(
                "a",
                "A",
                "class A { ApplicationEventPublisher p; void send() { p.publishEvent(new Paid()); } "
                "@EventListener void hear(Paid e) {} } class Paid {}",
                "org.springframework.context.ApplicationEventPublisher",
                "org.springframework.context.event.EventListener",
            ),
            "event:Paid",
        ),
        (
            {"a.py": "from celery import shared_task\n@shared_task\ndef hear(): pass\ndef send(): hear.delay()"},
            "celery:hear",
        ),
        (
            {
                "a.py": (
                    "import pika\ndef hear(): pass\n"
                    "def send(c): c.basic_publish(exchange='', routing_key='paid', body='')\n"
                    "def a(c): c.basic_consume(queue='paid', on_message_callback=hear)"
                )
            },
            "rabbitmq:paid",
        ),
        (
            {
                "a.ts": (
                    "import { Kafka } from 'kafkajs'\nconst k = new Kafka({})\n"
                    "function send() { k.producer().send({ topic: 'paid' }) }\n"
                    "function hear() { k.consumer().subscribe({ topics: ['paid'] }) }"
                )
            },
            "kafka:paid",
        ),
        (
            {
                "a.ts": (
                    "import { Queue, Worker } from 'bullmq'\nconst q = new Queue('paid')\n"
                    "function send() { q.add('x', {}) }\nfunction hear() {}\nnew Worker('paid', hear)"
                )
            },
            "bull:paid",
        ),
        (
            go(
                'amqp "github.com/rabbitmq/amqp091-go"',
                'func send(c *amqp.Channel) { q, _ := c.QueueDeclare("paid"); c.Publish("", q.Name, false) }\n'
                'func hear(c *amqp.Channel) { c.Consume("paid") }',
            ),
            "rabbitmq:paid",
        ),
    ],
)
def test_a_publisher_and_a_consumer_meet_at_a_topic(scan, files, topic):
    codebase = scan(files)
    for kind, name in (("publishes", "send"), ("consumes", "hear")):
        assert {(source.removeprefix("A."), target) for source, target in edges(codebase, kind)} == {
            (name, f"topic:{topic}")
        }


def test_a_message_reaches_the_queues_whose_binding_matches_its_key(scan):
    code = """class A {
        RabbitTemplate r;
        Queue bills() { return new Queue("bills"); }
        TopicExchange shop() { return new TopicExchange("shop"); }
        Binding a(TopicExchange e) { return BindingBuilder.bind(bills()).to(e).with("order.*"); }
        Binding b() { return BindingBuilder.bind(new Queue("mail")).to(shop()).with("user.#"); }
        void send() { r.convertAndSend("shop", "order.paid", this); }
        void any(String name) { r.convertAndSend(name, this); }
    }"""
    codebase = scan(java("a", "A", code, *AMQP, TEMPLATE))
    assert edges(codebase, "publishes") == {("A.send", "topic:rabbitmq:shop"), ("A.send", "topic:rabbitmq:bills")}
    assert [gap.name for gap in codebase.graph.gaps() if gap.kind == "message"] == ["its topic is computed"]
