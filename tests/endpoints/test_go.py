MODULE = {"go.mod": "module example.com/shop\n\ngo 1.22\n"}


def test_net_http_patterns_stripped_prefixes_and_wrapped_muxes(routes):
    found = routes(
        MODULE
        | {
            "main.go": """
        package main
        import ("net/http"; "encoding/json")
        type Pen struct{}
        func create(w http.ResponseWriter, r *http.Request) {
            var pen Pen
            if json.NewDecoder(r.Body).Decode(&pen) != nil { fail(w); return }
            if upstream.StatusCode == http.StatusTeapot { return }
            w.WriteHeader(http.StatusCreated)
        }
        func fail(w http.ResponseWriter) { http.Error(w, "no", 422) }
        func requireAuth(next http.Handler) http.Handler { return http.HandlerFunc(func(w W, r *R) { deny(401) }) }
        func main() {
            api, admin, root := http.NewServeMux(), http.NewServeMux(), http.NewServeMux()
            api.HandleFunc(http.MethodPost+" /pens", create)
            api.HandleFunc("GET example.com/files/{path...}", h)
            admin.HandleFunc("/admin/{$}", h)
            root.Handle("/api/", http.StripPrefix("/api", requireAuth(api)))
            root.Handle("/admin/", admin)
            root.Handle("/static/", http.FileServer(dir))
            http.HandleFunc("/debug", h)
            http.Get("/not-a-route")
        }
    """
        }
    )
    assert found.listed == ["ANY /admin/", "ANY /debug", "GET /api/files/{path}", "POST /api/pens"]
    post = found.endpoints["POST /api/pens"]
    assert (post.status_codes, post.request_type, post.authentication) == ((201, 422), "Pen", ("requireAuth",))


def test_gin_groups_passed_to_other_packages_and_through_interfaces(routes):
    found = routes(
        MODULE
        | {
            "main.go": """
            package main
            import ("github.com/gin-gonic/gin"; "example.com/shop/pens")
            type Part interface{ Register(g *gin.RouterGroup) }
            func serve(parts []Part) {
                r := gin.Default()
                v1 := r.Group(pens.Prefix).Group("v1")
                pens.Open(v1.Group("/pens"))
                v1.Use(AuthRequired())
                for _, part := range parts { part.Register(v1) }
            }
        """,
            "pens/names.go": 'package pens\nconst Prefix = "/" + name\nconst name = "api"',
            "pens/routes.go": """
            package pens
            import "github.com/gin-gonic/gin"
            type Handler struct{}
            func Open(g *gin.RouterGroup) { g.GET("/:id/*rest", h) }
            func (h *Handler) Register(g *gin.RouterGroup) { g.Handle("PUT", "/inks", h.put) }
        """,
            "pens/put.go": """
            package pens
            import "github.com/gin-gonic/gin"
            type Ink struct{}
            func (h *Handler) put(c *gin.Context) { ink := Ink{}; c.ShouldBindJSON(&ink); c.JSON(202, ink) }
        """,
        }
    )
    assert found.listed == ["GET /api/v1/pens/{id}/{rest}", "PUT /api/v1/inks"]
    put = found.endpoints["PUT /api/v1/inks"]
    assert (put.handler_file, put.status_codes, put.request_type, put.response_type) == (
        "pens/put.go",
        (202,),
        "Ink",
        "Ink",
    )
    assert [endpoint.authentication for endpoint in found.endpoints.values()] == [("AuthRequired",), ()]


def test_an_injected_router_is_listed_though_nothing_calls_the_function(routes):
    found = routes(
        MODULE
        | {
            "routes.go": """
        package shop
        import "github.com/labstack/echo/v4"
        func inner(g *echo.Group) { g.DELETE("/:id", h, middleware.JWT(key)) }
        func Routes(e *echo.Echo) { inner(e.Group("/pens")); e.Match([]string{"GET", "HEAD"}, "/up", h) }
    """
        }
    )
    assert found.listed == ["DELETE /pens/{id}", "GET /up", "HEAD /up"]
    assert found.endpoints["DELETE /pens/{id}"].authentication == ("middleware.JWT",)


def test_chi_routes_groups_mounts_and_a_router_in_a_struct(routes):
    found = routes(
        MODULE
        | {
            "server.go": """
            package main
            import "github.com/go-chi/chi/v5"
            type server struct{ router *chi.Mux }
            func pens() http.Handler { r := chi.NewRouter(); r.Get("/", h); r.Put("/{id:[0-9]{1,3}}", h); return r }
            func main() { s := &server{router: chi.NewRouter()}; s.routes() }
        """,
            "routes.go": """
            package main
            import "github.com/go-chi/chi/v5"
            func (s *server) routes() {
                s.router.Route("/api", func(r chi.Router) {
                    r.Group(func(r chi.Router) { r.Use(jwtauth.Authenticator(a)); r.Mount("/pens", pens()) })
                    r.With(limit).Post("/login", h)
                })
            }
        """,
        }
    )
    assert {name: bool(endpoint.authentication) for name, endpoint in found.endpoints.items()} == {
        "GET /api/pens": True,
        "PUT /api/pens/{id}": True,
        "POST /api/login": False,
    }


def test_gorilla_chains_in_any_order_and_route_tables(routes):
    found = routes(
        MODULE
        | {
            "main.go": """
        package main
        import ("net/http"; "github.com/gorilla/mux")
        type Route struct { Method, Path string; Handler http.HandlerFunc }
        type Routes []Route
        var table = Routes{Route{"PUT", "/inks/{id}", h},
            {Method: "POST", Path: "/inks", Handler: h}, {"PATCH", "/inks", h}}
        func main() {
            api := mux.NewRouter().StrictSlash(true).PathPrefix("/api").Subrouter()
            api.HandleFunc("/pens", h).Methods(http.MethodGet, "HEAD")
            api.Methods("DELETE").Subrouter().HandleFunc("/pens/{id:[a-z]+}", h)
            for _, one := range table { api.Methods(one.Method).Path(one.Path).Handler(one.Handler) }
        }
    """
        }
    )
    assert found.listed == [
        "DELETE /api/pens/{id}",
        "GET /api/pens",
        "HEAD /api/pens",
        "PATCH /api/inks",
        "POST /api/inks",
        "PUT /api/inks/{id}",
    ]


def test_a_route_that_a_helper_adds_is_placed_where_its_path_is_written(routes):
    found = routes(
        MODULE
        | {
            "web/app.go": """
            package web
            import ("fmt"; "net/http")
            type App struct{ mux *http.ServeMux }
            func (a *App) Add(method, path string, h Handler) { a.mux.Handle(fmt.Sprintf("%s /v1%s", method, path), h) }
        """,
            "pens/routes.go": 'package pens\nimport "example.com/shop/web"\n'
            'func Fill(a *web.App) { a.Add("GET", "/pens", h) }',
        }
    )
    assert [(name, endpoint.file, endpoint.line) for name, endpoint in found.endpoints.items()] == [
        ("GET /v1/pens", "pens/routes.go", 3)
    ]
    assert found.unresolved == []


def test_fiber_with_prefixes_from_a_settings_file_and_a_tag(routes):
    found = routes(
        MODULE
        | {
            "config.yaml": "system:\n  router-prefix: '/shop'\n",
            "main.go": """
            package main
            import "github.com/gofiber/fiber/v2"
            type Config struct { RouterPrefix string; Version string `envDefault:"v2"` }
            func serve(cfg Config) { fiber.New().Group(cfg.RouterPrefix).Group(cfg.Version).Get("/pens/:id?", h) }
        """,
        }
    )
    assert found.listed == ["GET /shop/v2/pens", "GET /shop/v2/pens/{id}"]


def test_functions_that_register_themselves_in_init_get_the_group_they_are_called_with(routes):
    found = routes(
        MODULE
        | {
            "a.go": """
            package main
            import "github.com/gin-gonic/gin"
            var parts = make([]func(*gin.RouterGroup), 0)
            func main() { v1 := gin.New().Group("/v1"); for _, part := range parts { part(v1) } }
        """,
            "b.go": """
            package main
            import "github.com/gin-gonic/gin"
            func init() { parts = append(parts, pens) }
            func pens(g *gin.RouterGroup) { g.GET("/pens", h) }
        """,
        }
    )
    assert found.listed == ["GET /v1/pens"]


def test_httprouter_under_options_whose_unset_fields_are_empty(routes):
    found = routes(
        MODULE
        | {
            "main.go": """
        package main
        import "github.com/julienschmidt/httprouter"
        type Options struct { BaseURL string; Router *httprouter.Router }
        func fill(options Options) { options.Router.HandlerFunc("GET", options.BaseURL+"/pens/:id", h) }
        func main() { fill(Options{Router: httprouter.New()}) }
    """
        }
    )
    assert found.listed == ["GET /pens/{id}"]


def test_a_container_injects_the_group_that_its_one_provider_makes(routes):
    found = routes(
        MODULE
        | {
            "main.go": """
        package main
        import ("github.com/gin-gonic/gin"; "go.uber.org/fx")
        func pens(g *gin.RouterGroup) { g.GET("/pens", h) }
        func engine() *gin.Engine { e := gin.New(); e.GET("/up", h); return e }
        func group(e *gin.Engine) *gin.RouterGroup { return e.Group("/api") }
        func main() { fx.New(fx.Provide(engine, group), fx.Invoke(pens)).Run() }
    """
        }
    )
    assert found.listed == ["GET /api/pens", "GET /up"]


def test_an_empty_options_struct_gives_no_prefix(routes):
    source = """
        package main
        import "net/http"
        type ServerOptions struct { BaseURL string }
        func mount(mux *http.ServeMux, options ServerOptions) { mux.HandleFunc("GET "+options.BaseURL+"/pens", h) }
        func main() { mount(http.NewServeMux(), ServerOptions{}) }
        """
    found = routes(MODULE | {"main.go": source})
    assert (found.listed, found.unresolved) == (["GET /pens"], [])


def test_a_handler_is_found_among_the_many_middleware_objects_of_its_adapter(routes):
    source = """
        package main
        import "net/http"
        type Step struct{}
        func adapt(handle func(w http.ResponseWriter), steps ...*Step) http.HandlerFunc {
            return func(w http.ResponseWriter, r *http.Request) { handle(w) }
        }
        func removePen(w http.ResponseWriter) { w.WriteHeader(http.StatusNoContent) }
        func main() {
            steps := []*Step{&Step{}, &Step{}, &Step{}, &Step{}, &Step{}}
            mux := http.NewServeMux()
            mux.HandleFunc("DELETE /pens/{id}", adapt(removePen, steps...))
        }
        """
    found = routes(MODULE | {"main.go": source})
    assert found.endpoints["DELETE /pens/{id}"].handler == "removePen"
