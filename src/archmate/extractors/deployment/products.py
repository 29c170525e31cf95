"""The table of infrastructure: how to recognise each product's server, its clients and its settings."""

import re
from functools import lru_cache
from typing import NamedTuple

from archmate.extractors.deployment.addresses import words_of
from archmate.extractors.deployment.model import LinkKind, ServiceKind


class Product(NamedTuple):
    name: str
    kind: ServiceKind
    port: str = ""
    words: str = ""
    """A pattern for a word of its image, its URL scheme or the key of its setting, besides its name."""
    client: str = ""
    """A pattern for the libraries, annotations and images of what connects to it."""
    server: str = ""
    """A pattern for the libraries and annotations that make an application this product."""


_ALL = (
    Product(
        "postgres",
        "database",
        "5432",
        "postgresql|postgis|pgvector|timescaledb",
        r"postgres|psycopg|asyncpg|^pg$|lib/pq|/pgx",
    ),
    Product("mysql", "database", "3306", "mariadb|percona", "mysql|mariadb"),
    Product("mongodb", "database", "27017", "mongo", "mongo|^motor$"),
    Product("sqlserver", "database", "1433", "mssql", "mssql"),
    Product("oracle", "database", "1521", client="ojdbc|oracledb"),
    Product("cassandra", "database", "9042", "scylla", "cassandra|gocql"),
    Product("neo4j", "database", "7687", "bolt", "neo4j"),
    Product("clickhouse", "database", "8123", client="clickhouse"),
    Product("influxdb", "database", "8086", client="influxdb"),
    Product("couchbase", "database", "8091", client="couchbase"),
    Product("dynamodb", "database", client="dynamodb"),
    Product("redis", "cache", "6379", "rediss|valkey|keydb", "redis|jedis|valkey"),
    Product("memcached", "cache", "11211", "memcache", "memcache"),
    Product("kafka", "broker", "9092", "redpanda", "kafka|sarama"),
    Product("rabbitmq", "broker", "5672", "rabbit|amqps?", r"amqp|rabbit|^(aio.)?pika\b|turbine-stream"),
    Product("rocketmq", "broker", "9876", "namesrv", "rocketmq"),
    Product("activemq", "broker", "61616", "artemis", "activemq|artemis"),
    Product("nats", "broker", "4222", client=r"\bnats\b"),
    Product("pulsar", "broker", "6650", client="pulsar"),
    Product("mqtt", "broker", "1883", "mosquitto|emqx", "mqtt"),
    Product("elasticsearch", "search", "9200", "opensearch", "elasticsearch|opensearch|^kibana$"),
    Product("solr", "search", "8983", client="solr"),
    Product("meilisearch", "search", "7700", "meili", "meilisearch"),
    Product("minio", "storage", "9000", client="minio"),
    Product(
        "eureka",
        "registry",
        "8761",
        client="eureka-client|starter-(netflix-)?eureka$|@EnableEurekaClient|js-eureka|py.eureka",
        server="eureka-server|@EnableEurekaServer",
    ),
    Product("consul", "registry", "8500", client="consul"),
    Product("nacos", "registry", "8848", client="nacos"),
    Product("zookeeper", "registry", "2181", client="zookeeper|curator"),
    Product("etcd", "registry", "2379", client="etcd"),
    Product(
        "config-server",
        "config",
        "8888",
        r"configserver|cloud\.config\.uri",
        r"cloud-(starter-config|config-client)$",
        "cloud-config-server|@EnableConfigServer",
    ),
    Product("vault", "config", "8200", client="vault-config|^hvac$"),
    Product("keycloak", "auth", client="keycloak"),
    Product(
        "oauth2",
        "auth",
        "",
        "oauth",
        "@EnableResourceServer|@EnableOAuth2(Sso|Resource)|oauth2-resource-server",
        "@EnableAuthorizationServer|oauth2-authorization-server",
    ),
    Product(
        "zipkin",
        "monitoring",
        "9411",
        client="starter-zipkin|sleuth-zipkin|zipkin-reporter",
        server=":zipkin-server|@EnableZipkin",
    ),
    Product("jaeger", "monitoring", "", "jaegertracing", "jaeger"),
    Product("turbine", "monitoring", client="hystrix-dashboard", server="-turbine|@EnableTurbine"),
    Product("hystrix-dashboard", "monitoring", server="hystrix-dashboard"),
    Product("boot-admin", "monitoring", server="boot-admin-(starter-)?server"),
    Product("logstash", "monitoring"),
    Product(
        "observability",
        "monitoring",
        "",
        "prometheus|grafana|kibana|loki|tempo|otel|opentelemetry|fluentd|fluent|filebeat|alertmanager|skywalking",
    ),
    Product("container-monitor", "monitoring", "", r"cadvisor|weaveworks|portainer"),
    Product("zuul", "gateway", server="-zuul|@EnableZuulProxy"),
    Product("cloud-gateway", "gateway", server="cloud-(starter-)?gateway"),
    Product("proxy", "gateway", "", "nginx|openresty|httpd|envoy|traefik|haproxy|kong|caddy|apisix"),
)
PRODUCTS = {product.name: product for product in _ALL}
STORES = ("database", "cache", "broker", "search", "storage")
LINK_KINDS: dict[ServiceKind, LinkKind] = {
    "database": "data",
    "cache": "data",
    "search": "data",
    "storage": "data",
    "broker": "messaging",
    "registry": "discovery",
    "config": "config",
    "auth": "auth",
    "monitoring": "monitoring",
}
"""What a connection to each kind of infrastructure is for."""

_NO_CLIENT = re.compile("instrumentation|^@types/|testcontainers|embed")
_CONSOLE = re.compile(
    r"\b(ui|express|commander|exporter|admin|insight|manager|dashboards?|console|registry)$|\bconnect\b"
)


def _any_of(field: str, wrapper: str = "{}") -> re.Pattern[str]:
    """With a group for each product, named by its number."""
    patterns = ("|".join(filter(None, (row.name if field == "words" else "", getattr(row, field)))) for row in _ALL)
    return re.compile(wrapper.format("|".join(f"(?P<p{at}>{found})" for at, found in enumerate(patterns) if found)))


_WORDS, _CLIENTS, _SERVERS = _any_of("words", r"\b(?:{})\b"), _any_of("client"), _any_of("server")


def _found(pattern: re.Pattern[str], text: str) -> list[Product]:
    return [_ALL[int(str(match.lastgroup)[1:])] for match in pattern.finditer(text)]


@lru_cache(maxsize=4096)
def product_named(text: str) -> Product | None:
    """By the last word of a key, a scheme or an image that names one: `kafka.zookeeper.connect` is ZooKeeper's."""
    return next(reversed(_found(_WORDS, words_of(text.lower() if text.isupper() else text))), None)


def product_of_image(image: str) -> Product | None:
    """By its name, or by a publisher that is the product. A console for a product is not that product."""
    publisher, _, name = image.rpartition("/")
    publisher = publisher.rpartition("/")[2]
    product = product_named(name) or (product_named(publisher) if publisher.isalpha() else None)
    return PRODUCTS["observability"] if product and _CONSOLE.search(words_of(image)) else product


@lru_cache(maxsize=4096)
def product_used_by(marker: str) -> Product | None:
    return None if _NO_CLIENT.search(marker) else next(reversed(_found(_CLIENTS, marker)), None)


@lru_cache(maxsize=4096)
def product_made_by(marker: str) -> Product | None:
    return next(iter(_found(_SERVERS, marker)), None)
