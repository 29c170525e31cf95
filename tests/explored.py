"""Repositories for the tests of the explorer, the report and the export."""

_MODELS = """from sqlalchemy import Column, ForeignKey, Integer, String
from sqlalchemy.orm import declarative_base, relationship

Base = declarative_base()

class Customer(Base):
    __tablename__ = "customers"
    id = Column(Integer, primary_key=True)
    email = Column(String)

class Order(Base):
    __tablename__ = "orders"
    id = Column(Integer, primary_key=True)
    customer_id = Column(Integer, ForeignKey("customers.id"))
    customer = relationship("Customer")
"""
_CHECKOUT = """import requests
from sqlalchemy.orm import Session

from data.models import Customer, Order

def place(session: Session, item):
    session.query(Customer).first()  # a remark that only the source has
    reserve(item)
    session.add(Order())

def reserve(item):
    requests.post("http://stock:8000/reservations")
"""
_APP = "from fastapi import FastAPI\napp = FastAPI()\n"
SHOP = {
    "compose.yaml": "services:\n  orders:\n    build: orders\n  stock:\n    build: stock\n  db:\n    image: postgres\n",
    "orders/requirements.txt": "fastapi\nrequests\nsqlalchemy\n",
    "orders/main.py": f'{_APP}from logic.checkout import place\n@app.post("/orders")\ndef create(db): place(db, 1)\n',
    "orders/logic/checkout.py": _CHECKOUT,
    "orders/logic/prices.py": "",
    "orders/data/models.py": _MODELS,
    "orders/test_checkout.py": "from logic.checkout import place\ndef test_it():\n    place(None, 1)\n",
    "stock/requirements.txt": "fastapi\n",
    "stock/main.py": f'{_APP}@app.post("/reservations")\ndef hold():\n    pass\n',
}

HOSTILE = "<img src=x onerror=alert(1)> ' \" {a} \\ #&%"
HOSTILE_REPOSITORY = {
    f"{HOSTILE}/app.py": f'{_APP}import plain.tools\n@app.get("/</script><img src=x>")\ndef show():\n    pass\n',
    "plain/tools.py": "def __proto__(): pass\n",
    "model/__proto__.py": "import plain.tools\n",
}


def crowded(size):
    """Each package uses all before it, and the last uses the first most."""
    files = {f"m{high:02}/a.py": "".join(f"import m{low:02}.a\n" for low in range(high)) for high in range(size)}
    return files | {f"m{size - 1}/more{number}.py": "import m00.a\n" for number in range(5)}
