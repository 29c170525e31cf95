APP = {
    "app.py": """from flask import Flask
from flask_sqlalchemy import SQLAlchemy
app = Flask(__name__)
db = SQLAlchemy(app)
class Visit(db.Model):
    id = db.Column(db.Integer, primary_key=True)
class Setting(db.Model):
    id = db.Column(db.Integer, primary_key=True)
class Theme(db.Model):
    id = db.Column(db.Integer, primary_key=True)
def setting():
    found = Setting.query.first()
    if not found:
        db.session.add(Setting())
def theme():
    return cache.get("theme") or Theme.query.first()
@app.before_request
def prepare():
    setting()
    theme()
    if signed_in:
        db.session.add(Visit())
@app.get("/a")  # GET /a => setting visit*
def a(): pass
@app.get("/b")  # GET /b => setting theme visit*
def b(): theme()
@app.post("/c")  # POST /c => setting* visit*
def c(): setting()
"""
}


def test_a_fallback_or_a_cache_miss_of_shared_middleware_is_not_an_endpoints_own(check_comments):
    check_comments(APP)


def test_they_are_listed_apart(cli, make_repo):
    repo = make_repo(APP)

    def occasional(target):
        found = cli("trace", target, "--repo", repo, "--format", "json").json
        return [(use["name"], use["writes"], use["path"][0]["name"]) for use in found["occasional"]]

    assert occasional("GET /a") == [("setting", True, "prepare"), ("theme", False, "prepare")]
    assert occasional("POST /c") == [("theme", False, "prepare")]


def test_a_question_about_writers_names_the_middleware(cli, make_repo):
    asked = cli("ask", "which endpoints write the setting table?", "--repo", make_repo(APP), "--format", "json")
    assert [item["name"] for item in asked.json["items"]] == ["POST /c"]
    assert "prepare" in asked.out
