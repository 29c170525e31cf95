"""The table of annotations, supertypes and calls that mean a job or a message."""

from typing import NamedTuple

from archmate.extractors.library_calls import Libraries
from archmate.extractors.messaging.messages import IN_PROCESS, Action

Places = tuple[int | str, ...]
"""Positions or names of an argument. The first that is given counts."""


class Sign(NamedTuple):
    action: Action
    broker: str
    libraries: Libraries
    names: str
    topic: Places = ()
    key: Places = ()
    handler: Places = ()
    """Of a call. Without one, the function that makes the call is the handler."""
    methods: str = ""
    """The handlers, where a class is annotated or has the supertype."""


_SPRING, _STREAM = ("org.springframework",), ("org.springframework.cloud.stream",)
_AMQP, _ROCKET = ("org.springframework.amqp",), ("org.apache.rocketmq",)
_MICRO = ("org.eclipse.microprofile.reactive.messaging",)
_SCHEDULERS = (
    "org.springframework.scheduling",
    "io.quarkus.scheduler",
    "io.micronaut.scheduling",
    "javax.ejb",
    "jakarta.ejb",
)
_WHEN = ("cron", "fixedRate", "fixedDelay", "fixedRateString", "fixedDelayString", "every", "seconds", 0)
_VALUE = (0, "value")
_AMQPLIB, _PIKA, _JAVA_AMQP = ("amqplib", "amqp-connection-manager"), ("pika",), ("com.rabbitmq.client",)
_GO_AMQP = ("github.com/rabbitmq/amqp091-go", "github.com/streadway/amqp")
_SARAMA, _KAFKA_GO = ("github.com/IBM/sarama", "github.com/Shopify/sarama"), ("github.com/segmentio/kafka-go",)
_PYTHON_KAFKA = ("kafka", "confluent_kafka", "aiokafka")
_NATS, _BULL = ("nats", "github.com/nats-io", "io.nats"), ("bull", "bullmq")

ANNOTATIONS = (
    Sign("scheduled", "", _SCHEDULERS, "Scheduled Schedule Schedules", key=_WHEN),
    Sign("scheduled", "", ("com.xxl.job",), "XxlJob"),
    Sign("scheduled", "", ("@nestjs/schedule",), "Cron", key=(0,)),
    Sign("scheduled", "", ("@nestjs/schedule",), "Interval Timeout", key=(-1,)),
    Sign(
        "consumer",
        "kafka",
        ("org.springframework.kafka",),
        "KafkaListener",
        ("topics", "topicPattern"),
        methods="@KafkaHandler",
    ),
    Sign(
        "consumer",
        "rabbitmq",
        _AMQP,
        "RabbitListener",
        ("queues", "queuesToDeclare", "bindings"),
        methods="@RabbitHandler",
    ),
    Sign("consumer", "rocketmq", _ROCKET, "RocketMQMessageListener", ("topic",), methods="onMessage"),
    Sign("consumer", "activemq", ("org.springframework.jms",), "JmsListener", ("destination",)),
    Sign(
        "consumer",
        "sqs",
        ("io.awspring.cloud", "org.springframework.cloud.aws"),
        "SqsListener",
        (*_VALUE, "queueNames"),
    ),
    Sign("consumer", "stream", _STREAM, "StreamListener", (*_VALUE, "target")),
    Sign("consumer", "stream", _MICRO, "Incoming", _VALUE),
    Sign("publishes", "stream", _MICRO, "Outgoing", _VALUE),
    Sign("consumer", "nest", ("@nestjs/microservices",), "EventPattern MessagePattern", (0,)),
    Sign("consumer", "bull", ("@nestjs/bull", "@nestjs/bullmq"), "Processor", ("name", 0), methods="process @Process"),
    Sign("listener", IN_PROCESS, _SPRING, "EventListener TransactionalEventListener ApplicationModuleListener"),
    Sign("listener", IN_PROCESS, ("com.google.common.eventbus", "org.greenrobot.eventbus"), "Subscribe"),
    Sign("listener", IN_PROCESS, ("@nestjs/event-emitter",), "OnEvent", (0,)),
    Sign("listener", IN_PROCESS, ("@nestjs/cqrs",), "CommandHandler QueryHandler", methods="execute"),
    Sign("listener", IN_PROCESS, ("@nestjs/cqrs",), "EventsHandler", methods="handle"),
    Sign("listener", IN_PROCESS, ("django.dispatch",), "receiver", (0,)),
    Sign("task", "celery", ("celery",), "task shared_task periodic_task"),
    Sign("task", "dramatiq", ("dramatiq",), "actor"),
    Sign(
        "scheduled",
        "",
        ("apscheduler", "flask_apscheduler", "fastapi_utils"),
        "scheduled_job repeat_every",
        key=("seconds", 0),
    ),
    Sign("consumer", "faststream", ("faststream",), "subscriber", (0,)),
)
SUPERTYPES = (
    Sign(
        "scheduled",
        "",
        ("org.quartz", "org.springframework.scheduling.quartz"),
        "Job InterruptableJob QuartzJobBean",
        methods="execute executeInternal",
    ),
    Sign(
        "scheduled",
        "",
        ("org.apache.shardingsphere.elasticjob", "com.dangdang.ddframe.job", "com.xxl.job"),
        "SimpleJob IJobHandler",
        methods="execute",
    ),
    Sign("scheduled", "", ("androidx.work",), "Worker CoroutineWorker", methods="doWork"),
    Sign("listener", IN_PROCESS, _SPRING, "ApplicationListener", methods="onApplicationEvent"),
    Sign(
        "consumer", "redis", ("org.springframework.data.redis",), "MessageListener StreamListener", methods="onMessage"
    ),
    Sign("consumer", "rabbitmq", _AMQP, "MessageListener ChannelAwareMessageListener", methods="onMessage"),
    Sign("consumer", "activemq", ("javax.jms", "jakarta.jms"), "MessageListener", methods="onMessage"),
    Sign(
        "consumer", "rocketmq", _ROCKET, "MessageListenerConcurrently MessageListenerOrderly", methods="consumeMessage"
    ),
)
CALLS = (
    Sign(
        "scheduled",
        "",
        ("java.util", "org.springframework.scheduling"),
        "scheduleAtFixedRate scheduleWithFixedDelay",
        handler=(0,),
    ),
    Sign("scheduled", "", ("github.com/robfig/cron",), "AddFunc AddJob", key=(0,), handler=(1,)),
    Sign(
        "scheduled",
        "",
        ("github.com/go-co-op/gocron", "github.com/jasonlvhit/gocron", "schedule"),
        "Do NewTask do",
        handler=(0,),
    ),
    Sign(
        "scheduled",
        "",
        ("node-cron", "node-schedule", "cron"),
        "schedule scheduleJob CronJob",
        key=("cronTime", 0),
        handler=("onTick", 1),
    ),
    Sign("scheduled", "", ("apscheduler", "flask_apscheduler"), "add_job", key=("trigger", 1), handler=("func", 0)),
    Sign("publishes", "kafka", ("org.springframework.kafka",), "send", (0,)),
    Sign("publishes", "kafka", ("org.apache.kafka",), "ProducerRecord", (0,)),
    Sign("consumer", "kafka", ("org.apache.kafka", "kafkajs", *_PYTHON_KAFKA), "subscribe", ("topic", "topics", 0)),
    Sign("consumer", "kafka", ("org.apache.kafka.streams",), "stream table globalTable", (0,)),
    Sign("publishes", "kafka", ("org.apache.kafka.streams",), "to", (0,)),
    Sign("publishes", "kafka", ("kafkajs", *_PYTHON_KAFKA), "send produce send_and_wait", ("topic", 0)),
    Sign("consumer", "kafka", _PYTHON_KAFKA, "KafkaConsumer AIOKafkaConsumer", (0,)),
    Sign("publishes", "kafka", _SARAMA + _KAFKA_GO, "ProducerMessage Writer WriterConfig", ("Topic",)),
    Sign("consumer", "kafka", _KAFKA_GO, "ReaderConfig", ("Topic", "GroupTopics")),
    Sign("consumer", "kafka", _SARAMA, "Consume", (1,), handler=(2,), methods="ConsumeClaim"),
    Sign("consumer", "kafka", (*_SARAMA, "github.com/confluentinc"), "ConsumePartition SubscribeTopics", (0,)),
    Sign("publishes", "rabbitmq", _AMQP, "convertAndSend convertSendAndReceive send", (0,), (1,)),
    Sign("publishes", "rabbitmq", _AMQPLIB + _JAVA_AMQP + _GO_AMQP, "publish basicPublish Publish", (0,), (1,)),
    Sign("publishes", "rabbitmq", _GO_AMQP, "PublishWithContext", (1,), (2,)),
    Sign("publishes", "rabbitmq", _PIKA, "basic_publish", ("exchange", 0), ("routing_key", 1)),
    Sign("publishes", "rabbitmq", _AMQPLIB, "sendToQueue", (0,)),
    Sign(
        "consumer",
        "rabbitmq",
        _AMQPLIB + _PIKA,
        "consume basic_consume",
        ("queue", 0),
        handler=("on_message_callback", 1),
    ),
    Sign("consumer", "rabbitmq", _JAVA_AMQP + _GO_AMQP, "basicConsume Consume", (0,)),
    Sign(
        "binds",
        "rabbitmq",
        _AMQPLIB + _PIKA + _JAVA_AMQP,
        "bindQueue queue_bind queueBind",
        ("exchange", 1),
        ("routing_key", 2),
        ("queue", 0),
    ),
    Sign("binds", "rabbitmq", _GO_AMQP, "QueueBind", (2,), (1,), (0,)),
    Sign(
        "publishes",
        "rocketmq",
        ("org.apache.rocketmq.spring",),
        "syncSend asyncSend sendOneWay convertAndSend send syncSendOrderly sendMessageInTransaction",
        (0,),
    ),
    Sign("publishes", "rocketmq", ("org.apache.rocketmq.common.message",), "Message", (0,)),
    Sign("consumer", "rocketmq", _ROCKET, "subscribe", (0,)),
    Sign("publishes", "activemq", ("org.springframework.jms",), "convertAndSend send", (0,)),
    Sign("publishes", "stream", _STREAM, "send", (0,)),
    Sign("publishes", "nats", _NATS, "publish Publish", (0,)),
    Sign("consumer", "nats", _NATS, "subscribe Subscribe QueueSubscribe", (0,), handler=("cb", 2, 1)),
    Sign("publishes", "nest", ("@nestjs/microservices",), "emit send", (0,)),
    Sign("consumer", "bull", _BULL, "Worker", (0,), handler=(1,)),
    Sign("publishes", "bull", _BULL, "add addBulk"),
    Sign("publishes", IN_PROCESS, _SPRING, "publishEvent"),
    Sign("publishes", IN_PROCESS, ("com.google.common.eventbus", "org.greenrobot.eventbus"), "post"),
    Sign("publishes", IN_PROCESS, ("@nestjs/event-emitter",), "emit emitAsync", (0,)),
    Sign("publishes", IN_PROCESS, ("@nestjs/cqrs",), "execute publish"),
)


def by_name(signs: tuple[Sign, ...]) -> dict[str, list[Sign]]:
    named: dict[str, list[Sign]] = {}
    for sign in signs:
        for name in sign.names.split():
            named.setdefault(name, []).append(sign)
    return named
