"""In a settings file no shape of value is let through, and the code and prose around it stay readable."""

import json

import pytest

from archmate.audit.redaction import Redaction

VALUES = [
    "hunter(two)",
    "山高水长",
    "please enter the door",
    "1.2.3",
    "/var/lib/door",
    "<door>",
    "config.door",
    "door;",
]
VALUES += ["required", "abc", "https://door.example/open", "await door", "your_door", "Door[3]"]
LINES = {
    "app.yml": ["password: §", "db:\n  token:\n    §", "Authorization: §", "auth: §", "db: {port: 1, secret: §}"],
    "compose.yaml": ['env:\n  - "DB_PASSWORD=§"', "env:\n  - name: DB_PASSWORD\n    value: §"],
    "app.properties": ["message.broker.password=§", "db.password = §", "db.password §"],
    ".env": ["export API_TOKEN=§", "PASSWORD_ADMIN='§'"],
    "app.toml": ['[api]\nkey = "§"'],
    "app.ini": ["password = §"],
    "app.json": ['{"port": 1, "password": "§"}', '{\n  "Authorization": "Bearer §"\n}'],
}


def each_line(form, text):
    return "\n".join(form.format(line) for line in text.split("\n"))


SHOWN = {
    "fence": lambda path, text: f"Why?\n```{path.rpartition('.')[2]}\n{text}\n```\nThanks",
    "named": lambda path, text: f"Here is my {path}:\n```\n{text}\n```",
    "listing": lambda path, text: f"--- conf/{path} (9 lines)\n{each_line('7| {}', text)}",
    "diff": lambda path, text: f"--- a/{path}\n+++ b/{path}\n@@ -1 +1 @@\n{each_line('+{}', text)}",
    "arguments": lambda path, text: {"path": path, "content": text},
    "result": lambda path, text: json.dumps({"file": path, "excerpt": f"{text}\n"}, ensure_ascii=False),
}


@pytest.mark.parametrize("shown", SHOWN)
@pytest.mark.parametrize(("path", "line"), [(path, line) for path, lines in LINES.items() for line in lines])
def test_no_shape_of_value_is_let_through(shown, path, line):
    hidden = {value: Redaction().hide_json(SHOWN[shown](path, line.replace("§", value))) for value in VALUES}
    assert not [text for value, text in hidden.items() if value in str(text)]


@pytest.mark.parametrize("text", ["password: hunter(two)", "user: ann\npassword: 山高水长", "Authorization: rawWords"])
def test_lines_of_settings_need_no_path(text):
    assert text.rpartition(" ")[2] not in Redaction().hide(text)


@pytest.mark.parametrize(
    "text",
    [
        "```yaml\npassword: ${DB_PASSWORD}\nauth: true\nAuthorization: Bearer ${KEY}\ntoken: *shared\n```",
        '```toml\nenv = [\n  "DB_PASSWORD=",\n]\n```',
        "```yaml\nmax_tokens: 9\n```",
        "```yaml\npassword:\n  type: string\nsecret: {{ .Values.door }}\n```\npassword = read(door)",
        "--- app.yml (1 lines)\n1| port: 80\n--- env.py (1 lines)\n1| password = read(door)",
        "It reads app.yml\n```python\npassword = read(door)\n```",
        "app.yml:3:port: 80\nmain.py:4:password = read(door)",
        "--- i18n/zh.properties (1 lines)\n1| password=请输入密码",
        '--- package.json (1 lines)\n1| "jsonwebtoken": "^9.0.0"',
    ],
)
def test_references_and_other_files_stay_readable(text):
    assert Redaction().hide(text) == text


def test_a_file_in_a_prompt_is_read_by_its_path(cli, make_repo, fake_model):
    repo = make_repo({"main.py": "import os", "app.ini": "port = 8123\npassword = hunter(two)\ntoken = 山高水长\n"})
    fake_model.reply("Fine.")
    cli("explain", "which port?", "--open", "app.ini", "--repo", repo)
    assert "8123" in fake_model.last_prompt
    assert "hunter" not in fake_model.last_prompt and "山高水长" not in fake_model.last_prompt


TABLES = [
    "DB_PASSWORD,§",
    "password,§",
    "DB_HOST,shop\nDB_PASSWORD,§\nDB_USER,ann",
    "db.password;§\ndb.user;ann",
    "api_key,§\nhost,shop",
    "DB_PASSWORD,DB_USER\n§,ann",
    "host,localhost\r\npassword,§\r\n",
    "SMTP_PASSWORD\t§\nSMTP_USER\tann",
    "prod,API_TOKEN,§\nprod,API_HOST,shop",
    '"name","note","value"\n"DB_PASSWORD","old, but in use","§"',
    "\ufeffkey,value\nclient secret,§",
    "User name,Password,Console login link\nann,§,https://shop.example",
    'Accounts,,\nname,note,password\nann,"new, part time",§',
    "value,name\rshop,DB_HOST\r§,DB_PASSWORD",
    "Password\t§",
    "INSERT INTO config VALUES (2, 'First password', 'user.initPassword', '§', 'Y');",
    "db:5432:shop:ann:§",
    "- **User**: ann\n- **Password**: §",
    "**API key:** `§`",
    "用户名,密码\n安,§",
    "| Setting | Type | Default value |\n|---|---|---|\n| `db.password` | string | `§` |",
]


@pytest.mark.parametrize("shown", ["bare", "listing", "diff", "result"])
@pytest.mark.parametrize("table", TABLES)
def test_a_word_in_a_table_or_list_is_hidden_by_its_heading_or_its_row(table, shown):
    text = table.replace("§", "lighthouse")
    hidden = str(Redaction().hide_json(text if shown == "bare" else SHOWN[shown]("notes.txt", text)))
    assert "lighthouse" not in hidden and "REDACTED" in hidden


@pytest.mark.parametrize("shown", SHOWN)
@pytest.mark.parametrize("table", ["name, password\nann, §", "id,password,note\n1,x9\n\n2,§,new", "password, §"])
@pytest.mark.parametrize("value", ["lighthouse", "please enter the door", "山高水长"])
def test_in_a_csv_file_any_layout_and_value_is_hidden(table, value, shown):
    assert value not in str(Redaction().hide_json(SHOWN[shown]("users.csv", table.replace("§", value))))


@pytest.mark.parametrize(
    "text",
    [
        "username,password,email",
        "user, password = credentials\ntoken, expiry = issue(user)",
        "| Name | Type |\n|---|---|\n| DB_PASSWORD | string |\n| password | varchar |",
        "| Variable | Description |\n|---|---|\n| `API_TOKEN` | Authenticates |",
        "if(isFresh(token,30*60)){",
        "- **Password**: chosen by the user\n- **Token**: optional",
        "DB_PASSWORD,${DB_PASSWORD}",
        "model,tokens\nsmall,120000",
    ],
)
def test_code_and_tables_of_descriptions_stay_readable(text):
    assert Redaction().hide(text) == text
