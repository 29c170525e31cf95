import pytest

SHOP = {
    "README.md": "# Shop\nSells tea.\n",
    "config/app.yml": "database:\n  url: postgres://localhost/shop\n  pool_size: 5\n",
    "shop/refunds.py": '''\
        import math


        def round_up(amount):
            return math.ceil(amount)


        def issue_refund(order):
            """Give the money back to the buyer."""
            return round_up(order.total)
    ''',
    "shop/passwords.py": "def hashPassword(password):\n    return password[::-1]\n",
    "shop/weather.py": "def forecast(city):\n    return rain(city)\n",
    "shop/kucun.py": "def kj(n):\n    # 扣减库存\n    return n - 1\n",
    "shop/mail.py": "def send_receipt(buyer): ...\n",
    "shop/post.py": "def send_receipt(buyer): ...\n",
    "tests/test_refunds.py": "from shop.refunds import issue_refund\ndef test_refund():\n    issue_refund(refund)\n",
}


@pytest.fixture
def shop(make_repo):
    return make_repo(SHOP)


@pytest.fixture
def explain(cli):
    return lambda question, repo, *more: cli("explain", question, "--repo", repo, "--format", "json", *more)
