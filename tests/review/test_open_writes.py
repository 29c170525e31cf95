SHOP = """
from fastapi import Depends, FastAPI, Header, HTTPException
from sqlalchemy import Column, Integer
from sqlalchemy.orm import Session, declarative_base
app = FastAPI()
Base = declarative_base()
class Parcel(Base):
    __tablename__ = "parcels"
    id = Column(Integer, primary_key=True)
def signed_in(authorization: str = Header(None)):
    if not authorization:
        raise HTTPException(status_code=401)
def save(session: Session):
    session.add(Parcel())
@app.post("/search")
def search():
    return []
@app.post("/signup")
def sign_up():
    save(Session())
"""
GUARDED = '@app.post("/parcels", dependencies=[Depends(signed_in)])\ndef create():\n    save(Session())\n'
OPEN = '@app.put("/parcels/{id}")\ndef replace(id: int):\n    save(Session())\n'


def shop(*routes):
    return {"requirements.txt": "fastapi\nsqlalchemy\n", "main.py": SHOP + "".join(routes)}


def test_an_open_write_among_guarded_ones_comes_first(risks):
    [risk] = risks(shop(GUARDED, OPEN))
    assert risk["title"] == "1 endpoint that changes data is open to anonymous callers: PUT /parcels/{id}"
    assert [place["detail"] for place in risk["evidence"]] == ["PUT /parcels/{id} writes parcels"]
    assert risk["advice"].startswith("Guard PUT /parcels/{id}")


def test_searching_and_signing_up_are_no_open_writes(risks):
    assert risks(shop(GUARDED)) == []


def test_a_handler_that_checks_its_caller_is_not_open(risks):
    checking = OPEN + "    authenticate(id)\ndef authenticate(key):\n    pass\n"
    assert risks(shop(GUARDED, checking)) == []


def test_code_with_no_guard_at_all_may_rely_on_a_gateway(risks):
    [risk] = risks(shop(OPEN))
    assert "gateway" in risk["advice"]


def test_a_handler_that_can_answer_forbidden_is_not_open(risks):
    assert risks(shop(GUARDED, OPEN + "    if id != owner():\n        raise HTTPException(403)\n")) == []
