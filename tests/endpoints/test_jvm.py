KTOR = """
package shop
import io.ktor.http.*
import io.ktor.resources.*
import io.ktor.server.application.*
import io.ktor.server.routing.*
"""


def test_ktor_nesting_extensions_and_authentication(routes):
    found = routes(
        {
            "App.kt": KTOR
            + """
const val API = "/api"
fun Application.routing() {
    routing {
        route("$API/v1") {
            pens(store)
            authenticate("jwt") { withRole("admin") { Inks().apply { inks() } } }
        }
        route("/ping", HttpMethod.Head) { handle { } }
    }
}
fun Route.withRole(role: String, build: Route.() -> Unit) { createChild(RoleSelector(role)).build() }
class Inks {
    fun Route.inks() { delete("/inks/{id?}") { call.respond(HttpStatusCode.NoContent) } }
}
""",
            "Pens.kt": KTOR
            + """
fun Route.pens(store: Store) = route("pens") {
    get { store.get("/not-a-route"); client.get("/remote") { } }
    post {
        val pen = call.receive<NewPen>()
        call.respond(HttpStatusCode.Created, Pen(pen))
    }
}
""",
        }
    )
    assert found.listed == [
        "DELETE /api/v1/inks",
        "DELETE /api/v1/inks/{id}",
        "GET /api/v1/pens",
        "HEAD /ping",
        "POST /api/v1/pens",
    ]
    post, delete = found.endpoints["POST /api/v1/pens"], found.endpoints["DELETE /api/v1/inks/{id}"]
    assert (post.status_codes, post.request_type, post.response_type) == ((201,), "NewPen", "Pen")
    assert (post.authentication, delete.authentication[0], delete.status_codes) == ((), "authenticate", (204,))


def test_a_root_path_of_the_applications_own_is_not_ktors_too(routes):
    code = KTOR + 'fun Application.module() { routing { route(Config.rootPath) { get("/pens") { } } } }'
    assert routes({"config.json": '{\n"rootPath": "/api"\n}', "App.kt": code}).listed == ["GET /api/pens"]


def test_ktor_resources_follow_their_parents_under_the_root_path(routes):
    found = routes(
        {
            "src/main/resources/application.conf": 'ktor {\n  deployment {\n    rootPath = "/shop"\n  }\n}',
            "src/main/kotlin/App.kt": KTOR
            + """
@Resource("/pens")
class Pens {
    @Resource("{id}")
    class Id(val parent: Pens = Pens(), val id: Long)
}
fun main() {
    embeddedServer(Netty, port = 80) {
        routing {
            get<Pens> { }
            put<Pens.Id, Pen> { id, pen -> }
            post<Ink>("/inks") { }
        }
    }.start()
}
""",
        }
    )
    assert {name: endpoint.request_type for name, endpoint in found.endpoints.items()} == {
        "GET /shop/pens": "",
        "PUT /shop/pens/{id}": "Pen",
        "POST /shop/inks": "Ink",
    }


def test_spring_router_functions_in_java(routes):
    found = routes(
        {
            "src/main/resources/application.properties": "spring.webflux.base-path=/shop",
            "src/main/java/shop/Routes.java": """
            package shop;
            import static org.springframework.web.reactive.function.server.RequestPredicates.*;
            import static org.springframework.web.reactive.function.server.RouterFunctions.*;
            import org.springframework.web.reactive.function.server.*;
            class Routes {
                static final String PENS = "/pens";
                RouterFunction<ServerResponse> built(Pens pens) {
                    return RouterFunctions.route()
                        .path(PENS, b -> b.nest(accept(JSON), c -> c.GET("/{id}", pens::show)).POST(pens::make))
                        .build();
                }
                RouterFunction<ServerResponse> chained(Pens pens) {
                    return nest(path("/inks"),
                        route(PUT("/{id}").and(accept(JSON)), pens::show)
                            .andRoute(method(HttpMethod.DELETE), pens::show));
                }
            }
        """,
            "src/main/java/shop/Pens.java": """
            package shop;
            class Pens {
                Object show(Object request) { return found ? ServerResponse.ok() : ServerResponse.notFound(); }
                Object make(Object request) { return ServerResponse.status(HttpStatus.CREATED); }
            }
        """,
        }
    )
    assert {name: endpoint.status_codes for name, endpoint in found.endpoints.items()} == {
        "GET /shop/pens/{id}": (200, 404),
        "POST /shop/pens": (201,),
        "PUT /shop/inks/{id}": (200, 404),
        "DELETE /shop/inks": (200, 404),
    }


def test_spring_router_functions_in_kotlin(routes):
    found = routes(
        {
            "Routes.kt": """
        import org.springframework.web.servlet.function.router
        class Routes(private val pens: Pens) {
            fun router() = router {
                ("/api" and accept(JSON)).nest {
                    "/pens".nest {
                        (PUT("/{id}") and contentType(JSON)) { noContent().build() }
                        GET("", pens::list)
                    }
                }
            }
        }
    """
        }
    )
    assert found.listed == ["GET /api/pens", "PUT /api/pens/{id}"]


def test_ktor_controllers_behind_an_interface_get_the_prefix_and_give_their_codes(routes):
    found = routes(
        {
            "App.kt": KTOR
            + """
interface Controller { fun Route.register() }
class Pens(private val service: PenService) : Controller {
    override fun Route.register() { post("/pens") { service.make(call) } }
}
class PenService {
    suspend fun make(call: ApplicationCall) { call.respond(HttpStatusCode.Accepted) }
}
fun Application.module() {
    routing { route("/api") { getKoin().getAll<Controller>().forEach { with(it) { register() } } } }
}
"""
        }
    )
    assert {name: endpoint.status_codes for name, endpoint in found.endpoints.items()} == {"POST /api/pens": (202,)}


def test_a_status_is_seen_on_a_response_type_that_is_written_in_full(routes):
    source = """
        import org.springframework.web.bind.annotation.*;
        @RestController class Pens {
            @PostMapping("/pens") Object add() { return org.springframework.http.ResponseEntity.status(201).build(); }
        }"""
    assert routes({"Pens.java": source}).endpoints["POST /pens"].status_codes == (201,)
