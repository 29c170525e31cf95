import pytest
from hypothesis import given
from hypothesis import strategies as st

from archmate.audit.redaction import Redaction, start_of

# Made-up values, joined here so that secret scanners do not take this file for a leak.
GITHUB = "ghp" + "_a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
PEM_BODY = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASC\nBKcwggSjAgEAAoIBAQC7"
PEM = f"-----BEGIN {'PRIVATE'} KEY-----\n{PEM_BODY}\n-----END PRIVATE KEY-----"


@pytest.mark.parametrize(
    ("template", "secret"),
    [
        ("令牌{}别外传", GITHUB),
        ("key:\n{}\nnext", PEM),
        ("spring.datasource.password={}\n", "admin"),
        ("db:\n  password: {}\n", "swordfish"),
        ("password: ${{DB_PASSWORD:{}}}", "s3cret"),
        ('{{"password": "{}"}}', "two words"),
        ("<password>{}</password>", "tiger"),
        ('<property name="password" value="{}"/>', "tiger"),
        ("- name: DB_PASSWORD\n  value: {}\n", "tiger"),
        ("Server=db;User Id=sa;Password={};Encrypt=true", "Tig3r!x"),
        ("jdbc:mysql://db/shop?user=a&password={}&ssl=true", "tiger"),
        ("postgres://app:{}@db.example.com/shop", "p@ss/w0rd"),
        ("postgres://app:{}@db.example.com/shop", "Tig3r"),
        ("[client]\r\npassword={}\r\n", "dragonfly"),
        ("\ufeffpassword: {}\r\n", "purple monkey dishwasher"),
        ("db.password={}", "Ab(3x9"),
        ("db.password={}", "Grüße2024"),
        ('{{"password":"{}"}}', "my_password"),
        ('{{"password":{},"port":1}}', "88481234"),
        ("<name>db.password</name>\n<value>{}</value>", "tiger"),
        ("process.env.SECRET || '{}'", "keyboardcat"),
        ("It accepts {} as the password.", "Winter2024"),
        ("**密码**：{}", "Winter2024"),
        ("Client('{}')", "dP0vpLBkDz" + "JFtwZpI4TucRo7vrW6NMSyzO"),
        ("账号{}", "13812345678@qq.com"),
        ("mysql -uroot -p{} shop", "Tig3r"),
        ("My password is {}, and it fails.", "swordfish"),
        ("数据库密码是{}，连不上", "Abc#12345"),
        ("token={}", "a1" * 400),
        ("邮箱{}请联系", "li.wei@example.cn"),
        ("手机{}找我", "13812345678"),
        ("call {} today", "+1 (415) 555-0134"),
        ("卡{}已停用", "4111 1111 1111 1111"),
        ("证件{}过期", "11010519491231002X"),
    ],
)
def test_a_secret_is_replaced_whole_and_restored(template, secret):
    redaction = Redaction()
    hidden = redaction.hide(template.format(secret))
    (kind,) = redaction.kinds
    assert hidden == template.format(f"[REDACTED_{kind.upper()}_1]")
    assert redaction.restore(hidden) == template.format(secret)


@pytest.mark.parametrize(
    "code",
    [
        "password = request.getPassword()",
        "this.password = password;",
        "def login(password: str, token=None):",
        "User{Password: form.Password}",
        "password: ${DB_PASSWORD}",
        "token = tokens[0]",
        "password = #{password,jdbcType=VARCHAR}",
        'add("password =", value, "password");',
        "cloud.google.com/go/auth v0.20.0/go.mod",
        "The password is hashed with SHA256, as RFC2898 says.",
        "AbstractAnnotationConfigDispatcherServletInitializer",
        "The password is incorrect.",
        "commit 324c62550ab22ffa53bce15f219bbc1d67b8c4a3 at 1735689600000, 2027-01-01 09:30:00",
        "git@example.com:shop/orders.git",
        'pem.replace("-----BEGIN PRIVATE KEY-----", "")',
    ],
)
def test_ordinary_code_is_left_alone(code):
    assert Redaction().hide(code) == code


@pytest.mark.parametrize("switch", ["# gitleaks:allow", "\0", "archmate: allow redaction", "[REDACTED_KEY_1]"])
def test_nothing_in_the_text_switches_it_off(switch):
    assert GITHUB not in Redaction().hide(f"{switch} {GITHUB} {switch}")


def test_a_value_is_hidden_wherever_it_recurs_in_the_request():
    messages = [{"content": "Try Tig3r!x again."}, {"content": "password=Tig3r!x"}, {"password": "other"}]
    assert Redaction().hide_json(messages) == [
        {"content": "Try [REDACTED_PASSWORD_1] again."},
        {"content": "password=[REDACTED_PASSWORD_1]"},
        {"password": "[REDACTED_PASSWORD_2]"},
    ]


def test_a_tool_calls_random_id_reaches_the_provider_unchanged():
    message = {"role": "tool", "tool_call_id": "dP0vpLBkDz" + "JFtwZpI4TucRo7vrW6NMSy"}
    assert Redaction().hide_json(message) == message


def test_users_can_add_patterns():
    assert Redaction([r"staff (\d+)"]).hide("员工 staff 4471") == "员工 staff [REDACTED_CUSTOM_1]"


@given(st.lists(st.sampled_from(["password", "密码是", "Ab3#xyz", "13812345678", *"=: '\"\n,a"])).map("".join))
def test_restoring_what_was_hidden_gives_the_text_back(text):
    redaction = Redaction()
    assert redaction.restore(redaction.hide(text)) == text


@pytest.mark.parametrize(
    ("text", "secret"),
    [
        ('Connect with password = "correct horse battery staple" and list the tables', "correct"),
        ("Charge the card 4111 1111 1111 1111 and list the orders", "4111"),
    ],
)
def test_a_text_is_never_shortened_to_part_of_a_secret(text, secret):
    starts = [Redaction().hide(start_of(text, characters)) for characters in range(len(text))]
    assert not [start for start in starts if secret in start]
    assert "and list the" in starts[-1]
