"""A secret that is caught stays caught, however its text is wrapped, indented, nested, diffed, numbered or quoted."""

import json
import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from archmate.audit.redaction import Redaction

# § is the value, and ¶ a place where a formatter may break the line.
YAML = [
    "password:¶§",
    'client-secret:¶"§"',
    "api:\n  url: https://a.example\n  key:¶§",
    "env:\n  - name: DB_PASSWORD\n    value:¶§\n  - name: MODE\n    value: fast",
    "env:\n- value: §\n  name: API_TOKEN",
    "kind: Secret\nstringData:\n  root:¶§",
    "data:\n  root: §\nkind: Secret",
    "passwords:\n  - §",
    "secrets:\n  webhook: §",
    "password:\n  ann: §",
    'password: {{ "§" | b64enc }}',
    "token: |\n  §\nttl: 5",
    "oss:\n  accessKeySecret:¶§",
    "? password\n: §",
]
OTHERS = [
    'static final String DB_PASSWORD =¶"§";',
    "const apiKey: string =¶'§';",
    'secret = (¶"§"¶)',
    'source.setPassword(¶"§");',
    'os.getenv(¶"DB_PASSWORD",¶"§",¶)',
    'token = settings.token or¶"§"',
    'var jwtSecret = []byte(¶"§")',
    '{¶"api": {¶"key":¶"§"¶}¶}',
    '{¶"value": "§",¶"name": "db.password"¶}',
    '[api]\nretries = 2\nkey = "§"',
    "[client]\npassword = §",
    'variable "db_password" {\n  type = string\n  default = "§"\n}',
    "<password>¶§¶</password>",
    '<property name="password"¶value="§"/>',
    "<property>¶<name>db.password</name>¶<value>§</value>¶</property>",
    "<api>¶<key>§</key>¶</api>",
    "spring.datasource.password=§",
    "DB_PASSWORD=§",
    'const password: Record<Stage, string> = {¶live: "§"¶}',
    'const secrets = Object.freeze({¶cookie: "§"¶})',
    'env.name("DB_PASSWORD")¶.value("§")',
    'val dbPassword: String by lazy {¶"§"¶}',
    'val password: String¶get() =¶"§"',
    'String getPassword() {¶return "§";¶}',
    'def api_token(self) -> str:¶return "§"',
    'const apiKey = () =>¶"§";',
    'const password = live ? load()¶: "§";',
    'val password = when (stage) {\n  "dev" -> "§"\n  else -> load()\n}',
    'if (password.equals(¶"§")) {',
    'Map.of("user", "root", "password",¶"§")',
    'jwt.sign(claims,¶"§")',
    'password = cmp.Or(os.Getenv("PW"),¶"§")',
    'user.setPassword(encoder.encode(¶"§"));',
    'val passwords = mapOf(¶"ann" to "§"¶)',
    'byte[] secretKey = Base64.getDecoder()¶.decode(¶"§");',
    "UPDATE people SET password = crypt(¶'§',¶gen_salt('bf'));",
    "CREATE USER ann¶WITH PASSWORD¶'§';",
    'props.put(¶Configs.KEYSTORE_PASSWORD_CONFIG,¶"§");',
    "session({ secret: [¶'§'¶] })",
    "SECRET: z¶.string()¶.default(¶'§'),",
    'val password = if (stage == "live") load(¶"name") else¶"§"',
    'variable "passwords" {\n  default = {\n    ann = "§"\n  }\n}',
    '{¶"type": "password",¶"value": "§"¶}',
    'variable "db" {\n  default = "§"\n  sensitive = true\n}',
    'resource "kubernetes_secret_v1" "db" {\n  data = {\n    root = "§"\n  }\n}',
    'resource "azurerm_key_vault_secret" "db" {\n  name = "db"\n  value = "§"\n}',
    "INSERT INTO people (name, password, joined)¶VALUES¶('ann', '§', now());",
]
VALUES = ["Zq9pQ2vLm7", "ZqSuperSecretPassword", "Zqblue Sky 2024!", "zq_secret_pw", "zqsunshine"]


def each_line(form):
    return lambda text: "\n".join(form.format(number, line) for number, line in enumerate(text.split("\n"), 98))


def diffed(marks):
    return lambda text: (
        "@@ -1 +1 @@\n" + "\n".join(marks[number % len(marks)] + line for number, line in enumerate(text.split("\n")))
    )


def in_json(text):
    return json.dumps({"output": text}, ensure_ascii=False)


MARGINS = [
    *map(
        each_line,
        ["{}: {}", "{}| {}", "{:6}\t{}", "{:4}→{}", "{:3} {}", "src/app.txt:{}:{}", "> {1}", "# {1}", "    {1}"],
    ),
    *map(diffed, ["+", "-", " +", "- ", "+- "]),
]
QUOTINGS = [str, str, repr, in_json, lambda text: in_json(in_json(text))]


def wrapped(shape):
    lines = [(line, " " * (len(line) - len(line.lstrip(" -")) + 4)) for line in shape.split("\n")]
    return "\n".join(line.replace("¶", "\n" + indent) for line, indent in lines)


@settings(max_examples=600, derandomize=True, deadline=None)
@given(
    st.sampled_from(YAML + OTHERS),
    st.sampled_from(VALUES),
    st.booleans(),
    st.booleans(),
    st.lists(st.sampled_from(MARGINS), max_size=2),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from(QUOTINGS),
)
def test_a_secret_stays_caught(shape, value, is_wrapped, is_nested, margins, line_end, quote):
    text = wrapped(shape) if is_wrapped else shape.replace("¶", " ")
    if is_nested and shape in YAML:
        text = "prod:\n  shop:\n" + textwrap.indent(text, "    ")
    for margin in margins:
        text = margin(text)
    text = quote(text.replace("\n", line_end))
    redaction = Redaction()
    hidden = redaction.hide(text.replace("§", value))
    (kind,) = redaction.kinds
    assert hidden == text.replace("§", f"[REDACTED_{kind.upper()}_1]")


@pytest.mark.parametrize(
    "text",
    [
        ' static final String PASSWORD =\n-    "zqOld";\n+    "zqNew";',
        "@@ -7,2 +7,2 @@ stringData:\n-  root: zqOld\n+  root: zqNew",
        'secret = "zqFirst"\n    + "zqSecond"',
        "password: zqOpen the door",
        "name,password,city\nann,zqone,Oslo\nbo,zqtwo,Rome",
        "| User | Password |\n|---|---|\n| ann | zqone |",
        "secretGenerator:\n- name: db\n  literals:\n  - root=zqone",
        "kubectl create secret generic db --from-literal=root=zqone --from-literal=app=zqtwo",
        'command: ["redis-server", "--requirepass", "zqone"]',
        "args:\n  - --password\n  - zqone",
        "machine example.org login ann password zqone",
        "db.password zqone",
        'buildConfigField("String", "API_KEY", "\\"zqone\\"")',
        'resValue "string", "maps_api_key", "zqone"',
        '+ PASSWORD =\n+-    "zqOld";\n++    "zqNew";',
        json.dumps({"line": "ENV DB_PASSWORD zqone"}),
        json.dumps({"file": "args:\n  - --requirepass\n  - zqone"}),
        'token = make("zqwords")',
        'password = derive("zqone two three")',
        'signWith(key("zqone"))',
        "user.password={noop}zqone",
        "password: $zqoneTwo",
        "password_replica: zqoneTwo",
        "db.password=zqone two \\\n  zqthree",
        'String password = /* local */ (String) "zqone";',
        'password: Annotated[str, Field(min_length=3)] = "zqone"',
        'def api_key(self):\n    """For the sandbox."""\n    return "zqone"',
        'password.set("zqone")',
        'val password by lazy {\n  // local only\n  "zqone"\n}',
        'Password: aws.String("zqone"),',
        'password: {{ .Values.pw | default "zqone" }}',
        'resource "vault_generic_secret" "db" {\n  data_json = jsonencode({ root = "zqone" })\n}',
        '<input type="password" value="zqone">',
        "ALTER USER ann WITH PASSWORD 'zqone';",
        "echo zqone | docker login --password-stdin",
        'user, password := "root", "zqone"',
        'var password, user = "zqone", "root"',
        "DB_PASSWORD ?= zqone",
        "  storePassword 'zqone'",
        'Password string `env:"PW" envDefault:"zqone"`',
        "&lt;password&gt;zqEntities&lt;/password&gt;",
        json.dumps({"text": "密码是zq12345#，连不上"}),
    ],
)
def test_no_part_of_a_value_is_left(text):
    hidden = Redaction().hide(text)
    assert "zq" not in hidden and "door" not in hidden


@pytest.mark.parametrize("margin", [str, *MARGINS])
@pytest.mark.parametrize(
    "code",
    [
        "def connect(self):\n    password = stored\n    return login(password)",
        'if has_password():\n    return "ready"',
        'token = lexer.expect("semicolon")',
        "password_hasher: argon",
        '<Password><a href="/reset">recover</a></Password>',
        'fields = ["otp_secret", "otp_count"]',
        '<ApikeyTable :api-keys="loaded" @add-api-key="added" />',
        "let password: Map<Stage, string>",
        'buildConfigField("boolean", "REQUIRE_PASSWORD", "true")',
        'def reset_password(request):\n    return "done"',
        "connect(\n    user, password,\n    host, port,\n)",
        'password = ask(form["field1"], mode="hidden1")',
        "const apiKey = settings.get<string>('S3_API_KEY')",
        'password := trim(flags.String("db-password"))',
        'secret = secret.encode("utf-8")',
        "const password = user.provider === 'local' ? user.password : null;",
        "type Secret = 'opaque' | 'sealed';",
        "password: string().required('Required').label('Word'),",
        "password:\n  from_secret: registry",
        "class Login(Model):\n    password: Hidden",
        "const body = {\n  token: issued\n}",
        'String password =\n    request.getParameter("password");',
        "password:\n  type: string\n  format: password",
        "- name: DB_PASSWORD\n  valueFrom:\n    secretKeyRef:\n      key: root\n- name: MODE\n  value: release",
        "kind: Secret\ndata: {}\n---\nkind: ConfigMap\ndata:\n  mode: release",
        'resource "db" "main" {\n  password = var.db_password\n}',
    ],
)
def test_code_stays_readable(code, margin):
    assert Redaction().hide(margin(code)) == margin(code)


@pytest.mark.parametrize(
    "value",
    [
        {"api": {"key": "plainWords"}},
        {"env": [{"name": "DB_PASSWORD", "value": "plainWords"}]},
        {"kind": "Secret", "data": {"root": "plainWords"}},
        {"passwords": ["plainWords"]},
    ],
)
def test_parsed_json_is_labelled_by_its_structure_too(value):
    assert "plainWords" not in str(Redaction().hide_json(value))


def test_a_tools_schema_is_left_as_it_is():
    properties = {
        "password": {"type": "string", "description": "For the login"},
        "tokens": {"items": {"type": "string"}},
    }
    schema = {"name": "set_password", "parameters": {"properties": properties, "required": ["password"]}}
    assert Redaction().hide_json(schema) == schema
