import pytest

JAVA = {
    "a/Web.java": """\
        package a;
        import org.springframework.web.bind.annotation.*;
        @RestController class Web {
            Orders orders;
            java.util.concurrent.Future<?> task;
            @DeleteMapping("/orders/{id}") void drop(long id) { orders.cancel(id); }
            void stop() { task.cancel(true); new Trips().cancel(1); }
        }
    """,
    "a/Orders.java": "package a;\ninterface Orders { void cancel(long id); }",
    "a/SqlOrders.java": """\
        package a;
        class SqlOrders implements Orders {
            public void cancel(long id) { release(id); }
            void release(long id) { release(id - 1); }
        }
    """,
    "a/Trips.java": "package a;\nclass Trips { void cancel(long id) { System.exit(0); } }",
}
OTHERS = {
    "python": {
        "orders.py": "class Orders:\n    def cancel(self):\n        print(1)\n",
        "web.py": """\
            from orders import Orders
            class Web:
                def __init__(self, store: Orders, timer):
                    self.orders, self.timer = store, timer
                def drop(self):
                    self.orders.cancel()
                def stop(self):
                    self.timer.cancel()
        """,
    },
    "typescript": {
        "orders.ts": "export class Orders { cancel() { log() } }",
        "web.ts": """\
            import { Orders } from "./orders"
            export class Web {
              constructor(private store: Orders, private timer: Timer) {}
              drop() { this.store.cancel() }
              stop() { this.timer.cancel() }
            }
        """,
    },
    "kotlin": {
        "Orders.kt": "package a\nclass Orders {\n  fun cancel() { println() }\n}\n",
        "Web.kt": """\
            package a
            class Web(val store: Orders, val timer: java.util.Timer) {
              fun drop() { store.cancel() }
              fun stop() { timer.cancel() }
            }
        """,
    },
    "go": {
        "go.mod": "module shop\n",
        "store/orders.go": "package store\ntype Orders struct{}\nfunc (o *Orders) cancel() { println() }\n",
        "store/web.go": """\
            package store
            import "time"
            type Web struct { store *Orders; timer *time.Timer }
            func (w *Web) drop() { w.store.cancel() }
            func (w *Web) stop() { w.timer.cancel() }
        """,
    },
}


def links(symbol, kind):
    return [(link["depth"], link["name"]) for link in symbol[kind]]


def test_callers_are_followed_through_an_interface_and_recursion_ends(explain, make_repo):
    result = explain("who calls release?", make_repo(JAVA)).json
    [symbol] = result["symbols"]
    assert links(symbol, "callers") == [(1, "SqlOrders.cancel"), (2, "Web.drop")]
    assert [caller["line"] for caller in symbol["callers"]] == [3, 6]
    assert (result["sources"][0]["file"], result["sources"][0]["line"]) == ("a/SqlOrders.java", 4)


@pytest.mark.parametrize("question", ["what happens on DELETE /orders/42?", "/orders/:id 的调用链"])
def test_an_endpoint_gives_its_call_chain(explain, make_repo, question):
    [symbol] = explain(question, make_repo(JAVA)).json["symbols"]
    assert symbol["name"] == "DELETE /orders/{id}"
    assert links(symbol, "calls") == [(1, "SqlOrders.cancel"), (2, "SqlOrders.release")]


def test_an_abstract_method_leads_to_its_implementations(explain, make_repo):
    [symbol] = explain("what does Orders.cancel do", make_repo(JAVA)).json["symbols"]
    assert links(symbol, "calls")[0] == (1, "SqlOrders.cancel")


@pytest.mark.parametrize("files", [JAVA, *OTHERS.values()], ids=["java", *OTHERS])
def test_a_namesake_on_another_type_is_no_caller(explain, make_repo, files):
    [symbol] = explain("谁调用了 Orders.cancel？", make_repo(files)).json["symbols"]
    assert [(caller["name"], caller["by_name"]) for caller in symbol["callers"]] == [("Web.drop", False)]


def test_an_import_under_another_name_is_followed_and_a_guess_is_marked(cli, make_repo):
    files = {
        "tax.py": "def add_tax(n): ...\n",
        "bill.py": "from tax import add_tax as taxed\ndef bill():\n    taxed(1)\ndef guess(x):\n    x.add_tax(1)\n",
    }
    out = cli("explain", "who calls add_tax", "--repo", make_repo(files)).out
    assert "  - bill  bill.py:3\n  - guess  bill.py:5  (by name only)" in out


def test_a_function_that_a_script_hands_out_is_a_symbol_and_a_caller(explain, make_repo):
    files = {
        "tax.js": "\nexports.addTax = (n) => n * 2\n",
        "bill.js": 'const tax = require("./tax")\nconst bill = guarded(() => {\n  tax.addTax(1)\n})\n',
    }
    [symbol] = explain("who calls addTax", make_repo(files)).json["symbols"]
    assert links(symbol, "callers") == [(1, "bill")]


def test_too_many_callers_are_said_to_be_cut_short(explain, make_repo):
    callers = "".join(f"def use{number}():\n    add_tax()\n" for number in range(60))
    [symbol] = explain("who calls add_tax", make_repo({"tax.py": f"def add_tax(): ...\n{callers}"})).json["symbols"]
    assert symbol["complete"] is False
