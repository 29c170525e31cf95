import pytest

SPRING = "import org.springframework.web.bind.annotation.*;"


def pom(name, *dependencies):
    declared = "".join(
        f"\n<dependency><groupId>{group}</groupId><artifactId>{artifact}</artifactId></dependency>"
        for group, artifact in dependencies
    )
    return (
        "<project><parent><groupId>shop</groupId><artifactId>shop</artifactId></parent>"
        f"<artifactId>{name}</artifactId><dependencies>{declared}\n</dependencies></project>"
    )


def java(module, name, body, *imports, source="main"):
    lines = [f"package shop.{module};", *imports, body]
    return {f"shop-{module}/src/{source}/java/shop/{module}/{name}.java": "\n".join(lines)}


SHOP = {
    "pom.xml": """<project><groupId>shop</groupId><artifactId>shop</artifactId>
        <properties><java.version>21</java.version>
        <boot.version>3.4.1</boot.version></properties>
        <dependencyManagement><dependencies><dependency><groupId>org.springframework.boot</groupId>
        <artifactId>spring-boot-dependencies</artifactId><version>${boot.version}</version><scope>import</scope>
        </dependency></dependencies></dependencyManagement></project>""",
    "shop-pay/pom.xml": pom("shop-pay", ("org.springframework.boot", "spring-boot-starter-web")),
    "shop-orders/pom.xml": pom("shop-orders", ("shop", "shop-pay")),
    **java("pay", "Gateway", "public interface Gateway { void charge(); }"),
    **java("pay", "CardGateway", "public class CardGateway implements Gateway {\n public void charge() {\n }\n}"),
    **java("pay", "Ledger", "public class Ledger implements Runnable { public void run() {} }"),
    **java("pay", "Voucher", "public class Voucher {}"),
    **java(
        "orders",
        "Order",
        '@Entity @Table(name = "orders") public class Order {\n @Id Long id;\n @ManyToOne Buyer buyer; }',
        "import jakarta.persistence.*;",
    ),
    **java("orders", "Buyer", "@Entity public class Buyer { @Id Long id; }", "import jakarta.persistence.*;"),
    **java(
        "orders",
        "OrderRepository",
        "public interface OrderRepository extends CrudRepository<Order, Long> {}",
        "import org.springframework.data.repository.CrudRepository;",
    ),
    **java(
        "orders",
        "OrderService",
        """public class OrderService {
            Gateway gateway = new CardGateway(); OrderRepository orders;
            void place(Order order) { gateway.charge(); orders.save(order); }
            void list() { orders.findAll(); }
            void archive() {}
        }""",
        "import shop.pay.*;",
    ),
    **java(
        "orders",
        "OrderController",
        """@RestController public class OrderController { OrderService service;
            @PostMapping("/orders") void place() { service.place(null); }
            @GetMapping("/orders") void list() { service.list(); }
        }""",
        SPRING,
    ),
    **java("pay", "GatewayTest", "class GatewayTest { void pays() { new CardGateway().charge(); } }", source="test"),
}


@pytest.fixture
def shop(make_repo):
    return make_repo(SHOP)


@pytest.fixture
def query(cli):
    return lambda root, *words: cli(*words, "--repo", root, "--format", "json").json
