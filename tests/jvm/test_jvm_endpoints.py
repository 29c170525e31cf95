import pytest

SPRING = """package shop;
import org.springframework.http.*;
import org.springframework.web.bind.annotation.*;
import org.springframework.web.server.ResponseStatusException;
"""
JAXRS = "package shop;\nimport jakarta.ws.rs.*;\nimport jakarta.ws.rs.core.*;\n"
RESOURCES = "src/main/resources"
OPENAPI = """
    openapi: 3.0.0
    servers: [{url: /spec}]
    paths:
      /orders/{id}:
        get: {operationId: find-order, responses: {200: {}}}
        delete: {operationId: notImplemented, responses: {204: {}}}"""


@pytest.fixture
def routes(scan):
    def read(header, files):
        sources = {path: header + text for path, text in files.items() if path.endswith((".java", ".kt"))}
        return scan(files | sources).routes

    return read


def listed(found):
    return sorted(f"{endpoint.method} {endpoint.path}" for endpoint in found.endpoints)


def test_verbs_and_paths_in_every_form(routes):
    found = routes(SPRING, {
        "Paths.java": 'interface Paths { String API = "/api", ORDERS = API + "/orders"; }',
        "Orders.java": """import static org.springframework.web.bind.annotation.RequestMethod.PUT;
            @RestController @RequestMapping(Paths.ORDERS) class Orders {
                static final String ONE = "{id:[0-9]{1,9}}";
                @GetMapping void all() {}
                @RequestMapping(path = ONE, method = {PUT, RequestMethod.PATCH}) void change() {}
                @RequestMapping({"a", "/b"}) void any() {}
                @Create("new") void create() {}
                @GetMapping(Elsewhere.PATH) void unknown() {}
            }""",
        "Create.java": "@PostMapping @interface Create { String value(); }",
    })  # fmt: skip
    assert listed(found) == [
        "ANY /api/orders/a", "ANY /api/orders/b", "GET /api/orders", "PATCH /api/orders/{id}", "POST /api/orders/new",
        "PUT /api/orders/{id}",
    ]  # fmt: skip
    assert [route.reason for route in found.unresolved] == ["its path depends on Elsewhere.PATH"]


def test_kotlin_controllers(routes):
    (endpoint,) = routes(SPRING, {
        "Paths.kt": 'const val API = "/api"',
        "Orders.kt": """
            @RestController
            @RequestMapping("$API/\\${version:v1}")
            class Orders {
                @RequestMapping(value = [ONE], method = [RequestMethod.POST])
                suspend fun add(@RequestBody order: Order): ResponseEntity<Receipt?> =
                    if (order.ok) ResponseEntity.status(201).build() else throw ResponseStatusException(HttpStatus.GONE)
                companion object { const val ONE = "/orders" }
            }""",
    }).endpoints  # fmt: skip
    assert (endpoint.method, endpoint.path, endpoint.status_codes) == ("POST", "/api/v1/orders", (201, 410))
    assert (endpoint.request_type, endpoint.response_type, endpoint.handler) == ("Order", "Receipt", "Orders.add")


def test_each_application_has_its_own_settings(routes):
    controller = '@RestController class C { @GetMapping("${api.base:/v1}/x") void x() {} }'
    found = routes(SPRING, {
        "a/src/main/java/C.java": controller,
        f"a/{RESOURCES}/application.properties": "server.servlet.contextPath=${ROOT:/a}/\napi.base=/v2",
        "b/src/main/java/C.java": controller,
        f"b/{RESOURCES}/application.yml": """
            spring.profiles.active: live
            name: @project.name@
            ---
            spring.config.activate.on-profile: trial
            api: {base: /trial}""",
        f"b/{RESOURCES}/application-live.yml": "server: {servlet: {context-path: /b}}",
    })  # fmt: skip
    places = [(endpoint.application, endpoint.base_path, endpoint.path) for endpoint in found.endpoints]
    assert places == [("a", "/a", "/a/v2/x"), ("b", "/b", "/b/v1/x")]


def test_a_library_module_is_served_by_the_application(routes):
    found = routes(SPRING, {
        "web/src/main/java/C.java": '@RestController class C { @GetMapping("/x") void x() {} }',
        "start/src/main/java/App.java": """@SpringBootApplication class App {
            void configurePathMatch(PathMatchConfigurer paths) {
                paths.addPathPrefix("/api", HandlerTypePredicate.forAnnotation(RestController.class));
            } }""",
        "start/build.gradle": "dependencies { implementation project(':web') }",
        "web/build.gradle": "",
        "batch/src/main/java/Batch.java": "@SpringBootApplication class Batch {}",
        f"start/{RESOURCES}/application.properties": "server.servlet.context-path=/shop",
    })  # fmt: skip
    assert listed(found) == ["GET /shop/api/x"]


def test_mappings_are_inherited_and_clients_and_tests_are_left_out(routes):
    found = routes(SPRING, {
        "Crud.java": "abstract class Crud<T> { @PostMapping T add(@RequestBody T one) { return one; } }",
        "Api.java": '@RequestMapping("/orders") interface Api { @GetMapping("/{id}") Order one(long id); }',
        "Orders.java": "@RestController class Orders extends Crud<Order> implements Api { Order one(long id) {} }",
        "Stock.java": '@FeignClient("stock") interface Stock { @GetMapping("/stock") int left(); }',
        "Fallback.java": "@Component class Fallback implements Stock { public int left() { return 0; } }",
        "src/test/java/Fake.java": '@RestController class Fake { @GetMapping("/fake") void f() {} }',
    })  # fmt: skip
    assert listed(found) == ["GET /orders/{id}", "POST /orders"]
    assert (found.endpoints[0].request_type, found.endpoints[0].response_type) == ("Order", "Order")
    assert (found.endpoints[1].file, found.endpoints[1].handler_file) == ("Api.java", "Orders.java")


@pytest.mark.parametrize(
    ("header", "declaration", "path"),
    [
        (SPRING, '@RestController @RequestMapping("api") class Orders implements OrdersApi', "/api/orders/{id}"),
        (SPRING, "@Service class Orders implements OrdersApiDelegate", "/spec/orders/{id}"),
        (JAXRS, "class Orders implements OrdersResource", "/orders/{id}"),
    ],
)
def test_generated_interfaces_are_read_from_the_openapi_file(routes, header, declaration, path):
    source = declaration + " { @Override public Order findOrder(long id) {} }"
    found = routes(header, {"Orders.java": source, f"{RESOURCES}/openapi.yml": OPENAPI})
    assert [(endpoint.method, endpoint.path, endpoint.file) for endpoint in found.endpoints] == [
        ("GET", path, "Orders.java")
    ]


def test_a_generated_interface_with_no_contract_is_reported(routes):
    found = routes(SPRING, {"Orders.java": "@RestController class Orders implements OrdersApi {}"})
    assert [route.reason for route in found.unresolved] == [
        "its mappings are on OrdersApi, which is not in the repository"
    ]


@pytest.mark.parametrize(
    ("method", "codes"),
    [
        ("void f() {}", (200,)),
        ("@ResponseStatus(code = HttpStatus.ACCEPTED) void f() {}", (202,)),
        ("Object f() { return a ? ResponseEntity.created(u).build() : ResponseEntity.badRequest(); }", (201, 400)),
        ("Object f() { return find().map(ResponseEntity::ok).orElseThrow(Missing::new); }", (200, 404)),
        (
            "Object f() { var s = a ? HttpStatus.CREATED : HttpStatus.OK; return new ResponseEntity<>(b, s); }",
            (200, 201),
        ),
        ("Object f() { return reply(HttpStatus.CREATED); }", (201,)),
        ("Object f() { return Result.notFound(HttpStatus.NOT_FOUND, 404); }", (200,)),
        ("void f(HttpServletResponse out) { out.setStatus(204); order.setStatus(404); }", (204,)),
        ("void f() { stock.reserve(); }", (200, 409)),
        ("void f() { throw new Refused(HttpStatus.FORBIDDEN); }", (200, 403)),
        ('String f() { if (a) return "form"; return "redirect:/x/" + id; }', (200, 302)),
    ],
)
def test_only_status_codes_that_reach_the_client_count(routes, method, codes):
    (endpoint,) = routes(SPRING, {
        "C.java": f"""@RestController class C {{ Stock stock; @GetMapping {method}
            ResponseEntity<?> reply(HttpStatus status) {{ return ResponseEntity.status(status).build(); }} }}""",
        "Missing.java": "@ResponseStatus(HttpStatus.NOT_FOUND) class Missing extends RuntimeException {}",
        "Stock.java": "interface Stock { void reserve(); }",
        "Shelf.java": "class Shelf implements Stock { public void reserve() { throw new SoldOut(); } }",
        "SoldOut.java": "class SoldOut extends ShopException {}",
        "ShopException.java": "class ShopException extends RuntimeException {}",
        "Refused.java": "class Refused extends RuntimeException {}",
        "Advice.java": """@RestControllerAdvice class Advice {
            @ExceptionHandler(ShopException.class) @ResponseStatus(HttpStatus.CONFLICT) void shop() {}
            @ExceptionHandler Object refused(Refused e) { return ResponseEntity.status(e.status()).build(); } }""",
    }).endpoints  # fmt: skip
    assert endpoint.status_codes == codes


def test_guards_on_handlers_and_in_the_filter_chain(routes):
    found = routes(SPRING, {
        "C.java": """@RestController class C {
            @GetMapping("/open/a/b") @SecurityRequirements void read() {}
            @PostMapping("/open/a/b") void write() {}
            @GetMapping("/staff") @PreAuthorize("hasRole('A')") void staff() {} }""",
        "Security.java": """class Security { Object chain(HttpSecurity http) {
            return http.authorizeHttpRequests(a -> a.requestMatchers(HttpMethod.GET, "/open/**").permitAll()
                .requestMatchers("/staff").hasRole("A").anyRequest().authenticated()).build(); } }""",
    })  # fmt: skip
    assert {endpoint.handler: endpoint.authentication for endpoint in found.endpoints} == {
        "C.read": (),
        "C.write": ("SecurityFilterChain.authenticated",),
        "C.staff": ("@PreAuthorize", "SecurityFilterChain.hasRole"),
    }


def test_jaxrs_resources(routes):
    found = routes(JAXRS, {
        "App.java": '@ApplicationPath("api") class App extends Application {}',
        "Orders.java": """@Path("orders") @RolesAllowed("staff") class Orders {
            @POST Response add(@Context UriInfo uri, Order order) { return Response.status(Response.Status.CREATED); }
            @DELETE @Path("{id: \\\\d+}") @PermitAll
            void drop(@PathParam("id") long id) { throw new NotFoundException(); }
            @Path("{id}/lines") Lines lines() { return new Lines(); } }""",
        "Lines.kt": "class Lines { @GET fun all(): List<Line> = throw Late() }\nclass Late : RuntimeException()",
        "Mapper.java": """class Mapper implements ExceptionMapper<Late> {
            public Response toResponse(Late e) { return Response.status(410).build(); } }""",
        "Stock.java": '@Path("stock") @RegisterRestClient interface Stock { @GET int left(); }',
        "FakeStock.java": "class FakeStock implements Stock { public int left() {} }",
        "Remote.java": 'import retrofit2.http.GET; interface Remote { @GET("/remote") int left(); }',
    })  # fmt: skip
    assert [
        (*endpoint[:2], endpoint.status_codes, endpoint.request_type, endpoint.authentication)
        for endpoint in found.endpoints
    ] == [
        ("POST", "/api/orders", (201,), "Order", ("@RolesAllowed",)),
        ("DELETE", "/api/orders/{id}", (204, 404), "", ()),
        ("GET", "/api/orders/{id}/lines", (200, 410), "", ()),
    ]


@pytest.mark.parametrize(
    "settings",
    [
        {f"{RESOURCES}/application.properties": "quarkus.rest.path=/api\n%dev.quarkus.rest.path=/dev"},
        {"service.yml": "server:\n  rootPath: /api/*"},
        {"App.java": 'class App { void run(Environment e) { e.jersey().setUrlPattern("/api/*"); } }'},
        {
            "src/main/webapp/WEB-INF/web.xml": """<web-app><servlet><servlet-name>a</servlet-name>
            <servlet-class>org.glassfish.jersey.servlet.ServletContainer</servlet-class></servlet><servlet-mapping>
            <servlet-name>a</servlet-name><url-pattern>/api/*</url-pattern></servlet-mapping></web-app>"""
        },
    ],
)
def test_the_root_of_a_jaxrs_application(routes, settings):
    assert listed(routes(JAXRS, {"A.java": '@Path("a") class A { @GET int a() {} }', **settings})) == ["GET /api/a"]


@pytest.mark.parametrize(
    ("code", "paths"),
    [
        ('c.setContextPath("/c"); c.addServlet(new ServletHolder(new ServletContainer(r)), "/x/*");', ["/c/x/a"]),
        ('var h = c.addServlet(ServletContainer.class, "/x/*"); c.addServlet(Other.class, "/y");', ["/x/a"]),
        ('var b = new ServletRegistrationBean(new ServletContainer()); b.addUrlMappings("/x/*");', ["/x/a"]),
        ('GrizzlyHttpServerFactory.createHttpServer(URI.create("http://localhost:80/x/"), r);', ["/x/a"]),
        ("c.addServlet(new ServletContainer(r), prefix);", []),
        ('c.addServlet(new ServletContainer(r), "/x/*"); c.addServlet(new ServletContainer(s), "/y/*");', []),
        (
            'var s = new ResourceConfig(); s.packages("shop");'
            'c.addServlet(new ServletContainer(r), "/x/*"); c.addServlet(new ServletContainer(s), "/y/*");',
            ["/y/a"],
        ),
    ],
)
def test_a_servlet_that_is_added_in_code_gives_its_prefix_or_leaves_routes_unresolved(routes, code, paths):
    main = f"class Main {{ void run() {{ {code} }} }}"
    found = routes(JAXRS, {"A.java": '@Path("a") class A { @GET int a() {} }', "Main.java": main})
    assert [endpoint.path for endpoint in found.endpoints] == paths
    assert bool(found.unresolved) == (not paths)


@pytest.mark.parametrize(
    ("test", "paths"),
    [
        ('forAnnotation(RestController.class).and(HandlerTypePredicate.forBasePackage("shop"))', ["/v2/x"]),
        ('forAnnotation(RestController.class).and(HandlerTypePredicate.forBasePackage("other"))', ["/x"]),
        ('type -> type.getPackage().getName().startsWith("shop")', ["/v2/x"]),
        ("forAnnotation(RestController.class).negate()", []),
        ("type -> chosen(type) && !hidden(type)", []),
    ],
)
def test_a_path_prefix_is_applied_by_its_predicate_or_leaves_routes_unresolved(routes, test, paths):
    found = routes(SPRING, {
        "C.java": '@RestController class C { @GetMapping("/x") void x() {} }',
        "Web.java": f"""import org.springframework.beans.factory.annotation.Value;
            class Web {{ @Value("${{api:/v2}}") String prefix;
            void configure(PathMatchConfigurer paths) {{ paths.addPathPrefix(prefix, {test}); }} }}""",
    })  # fmt: skip
    assert [endpoint.path for endpoint in found.endpoints] == paths
    assert bool(found.unresolved) == (not paths)


def test_placeholders_that_are_escaped_for_gradle_are_read(routes):
    found = routes(SPRING, {
        "src/main/java/C.java": '@RestController class C { @GetMapping("/x") void x() {} }',
        f"{RESOURCES}/application.yml": 'server.servlet.context-path: "\\${base:/shop}"',
    })  # fmt: skip
    assert listed(found) == ["GET /shop/x"]
