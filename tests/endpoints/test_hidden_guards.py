"""Checks that are not in a route's own list of middleware. Each path has the access that it must get."""

import pytest

SPRING = "import org.springframework.web.bind.annotation.*;\n"
NEXT = {"package.json": '{"dependencies": {"next": "15"}}', "next.config.js": ""}
ANSWER = "export function GET() { return Response.json([]) }"
FLASK = "from flask import Blueprint, Flask, abort, redirect, request, session\napp = Flask(__name__)\n"

PROJECTS = {
    "a check in what an Express handler calls": {
        "app.js": """
        const app = require('express')();
        function caller(req) {
          if (!req.headers.authorization) throw new HttpError(401);
          return find(req.headers.authorization);
        }
        function maybe(req) { try { return caller(req) } catch (e) { console.log(e); return null } }
        app.get('/unknown/deep', (req, res) => { const who = caller(req); res.json(orders(who)) });
        app.get('/open/optional', (req, res) => {
          if (!maybe(req)) return res.json(featured());
          res.json(personal());
        });
        app.get('/unknown/by-data', (req, res) => {
          if (!load(req.params.id).shared) caller(req);
          res.end();
        });
        const csrf = (q, s, next) => q.headers['x-token'] ? next() : s.sendStatus(403);
        const fresh = (q, s, next) => q.get('csrf-token') ? next() : s.sendStatus(403);
        app.post('/open/forgery', csrf, fresh, (req, res) => res.end());
        app.post('/open/login', (req, res) => known(req.body.token) ? res.end() : res.sendStatus(401));
        app.listen(1);
        """
    },
    "a library that is handed the application": {
        "app.js": """
        const app = require('express')(), h = (q, s) => s.end();
        require('http').createServer(app);
        app.get('/open/before', h);
        require('bouncer').install(app);
        app.get('/unknown/after', h);
        """
    },
    "many branches before a check": {
        "app.js": "const app = require('express')();\nfunction gate(req, res, next) {\n"
        + "".join(f"if (flags.f{number}) count({number});\n" for number in range(20))
        + "req.user ? next() : res.sendStatus(401) }\napp.get('/protected/a', gate, (q, s) => s.end()); app.listen(1)"
    },
    "Go wrappers and checks": {
        "go.mod": "module ex.org/m\n",
        "main.go": """
        package main
        import ("errors"; "net/http")
        func chain(h http.HandlerFunc, all ...func(http.Handler) http.HandlerFunc) http.HandlerFunc {
            for _, wrap := range all { h = wrap(h) }
            return h
        }
        func timed(next http.Handler) http.HandlerFunc {
            return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { next.ServeHTTP(w, r) })
        }
        func gate(next http.Handler) http.HandlerFunc {
            return func(w http.ResponseWriter, r *http.Request) {
                if r.Header.Get("Authorization") == "" { http.Error(w, "", http.StatusUnauthorized); return }
                next.ServeHTTP(w, r)
            }
        }
        func look(r *http.Request) error {
            if _, err := r.Cookie("token"); err != nil { return errors.New("expired") }
            return nil
        }
        func known(r *http.Request) (bool, error) { return r.Header.Get("Authorization") != "", nil }
        func pair(next http.Handler) http.HandlerFunc {
            return func(w http.ResponseWriter, r *http.Request) {
                var ok, _ = known(r)
                if ok { next.ServeHTTP(w, r) } else { w.WriteHeader(401) }
            }
        }
        func must(err error) { if err != nil { panic(err) } }
        func list(w http.ResponseWriter, r *http.Request) { w.Write(nil) }
        func old(w http.ResponseWriter, r *http.Request) { must(look(r)); list(w, r) }
        func main() {
            http.HandleFunc("/protected/pair", chain(list, pair))
            http.HandleFunc("/open/chained", chain(list, timed))
            http.HandleFunc("/protected/chained", chain(list, timed, gate))
            http.HandleFunc("/unknown/panics", func(w http.ResponseWriter, r *http.Request) { old(w, r) })
            http.ListenAndServe(":1", nil)
        }
        """,
    },
    "a WSGI wrapper": {
        "app.py": FLASK
        + """
class Wall:
    def __init__(self, inner):
        self.inner = inner
    def __call__(self, environ, start_response):
        if environ["PATH_INFO"].startswith("/open") or environ.get("HTTP_AUTHORIZATION"):
            return self.inner(environ, start_response)
        start_response("401 Unauthorized", [])
        return []
app.wsgi_app = Wall(app.wsgi_app)
@app.get("/open/a")
def a(): return ""
@app.get("/protected/b")
def b(): return ""
"""
    },
    "a library's WSGI wrapper": {
        "app.py": FLASK + "from moat import Moat\napp.wsgi_app = Moat(app.wsgi_app)\n"
        "@app.get('/unknown/a')\ndef a(): return ''\n"
    },
    "a Flask extension": {
        "app.py": FLASK + "from moat import Moat\n@app.get('/unknown/a')\ndef a(): return ''\nMoat().init_app(app)\n"
    },
    "Flask's hooks and names": {
        "app.py": FLASK
        + """
from flask_allows import Allows, And, Requirement
from flask_migrate import Migrate
from werkzeug.middleware.proxy_fix import ProxyFix
app.wsgi_app = ProxyFix(app.wsgi_app)
Migrate(app)
shop, teams, allows = Blueprint("shop", __name__), Blueprint("teams", __name__), Allows()
@shop.before_request
def wall():
    if request.endpoint not in ("shop.front",) and "user" not in session:
        return redirect("/login")
@shop.get("/open/front")
def front(): return ""
@shop.get("/protected/back")
def back(): return ""
@teams.url_value_preprocessor
def pull(endpoint, values):
    if values.pop("team", None) and not session.get("teams"):
        abort(403)
@teams.get("/open/teams")
def every(): return ""
@teams.get("/protected/<team>")
def single(): return ""
class Member(Requirement):
    def fulfill(self, user): return user.is_authenticated
class Reader(Requirement):
    def fulfill(self, user): return user.permissions.get("read")
@app.get("/protected/allowed")
@allows.requires(And(Member(), Reader()))
def allowed(): return ""
@app.get("/unknown/allowed")
@allows.requires(Reader())
def read(): return ""
class Protector:
    def __call__(self, optional=False):
        def wrap(view):
            def inner():
                return view() if optional or request.headers.get("Authorization") else abort(401)
            return inner
        return wrap
guarded = Protector()
@app.get("/protected/object")
@guarded()
def strict(): return ""
@app.get("/open/object")
@guarded(optional=True)
def loose(): return ""
app.register_blueprint(shop)
app.register_blueprint(teams)
"""
    },
    "Django's hooks": {
        "manage.py": "import os\nos.environ.setdefault('DJANGO_SETTINGS_MODULE', 'settings')\n",
        "settings.py": "ROOT_URLCONF = 'urls'\n",
        "urls.py": """
        from django.core.exceptions import PermissionDenied
        from django.urls import path
        from django.views.generic import ListView
        class Own(ListView):
            def get_queryset(self):
                if not self.request.user.is_authenticated:
                    raise PermissionDenied
                return []
        class Early(ListView):
            def dispatch(self, request, *args, **kwargs):
                if request.user.is_anonymous:
                    raise PermissionDenied
                return super().dispatch(request, *args, **kwargs)
        class All(ListView):
            def get_queryset(self):
                return []
        def handed(request):
            return Early.as_view()(request)
        urlpatterns = [
            path("unknown/b", handed),
            path("unknown/a", Own.as_view()), path("protected/a", Early.as_view()), path("open/a", All.as_view())
        ]
        """,
    },
    "Nest's interceptors and parameters": {
        "a.ts": """
        import { Controller, Get, UseInterceptors, UnauthorizedException, createParamDecorator,
          ClassSerializerInterceptor } from '@nestjs/common';
        import { Moat } from 'moat';
        class Wall { intercept(context, next) {
          if (!context.switchToHttp().getRequest().user) throw new UnauthorizedException();
          return next.handle();
        } }
        class Timer { intercept(context, next) { return next.handle().pipe(timed()) } }
        const Who = createParamDecorator((data, context) => {
          const { user } = context.switchToHttp().getRequest();
          if (!user) throw new UnauthorizedException();
          return user;
        });
        @Controller() export class A {
          @Get('protected/a') @UseInterceptors(Wall) a() {}
          @Get('open/a') @UseInterceptors(Timer, ClassSerializerInterceptor) b() {}
          @Get('unknown/a') @UseInterceptors(Moat) c() {}
          @Get('protected/b') d(@Who() who) {}
        }
        """
    },
    "Next's middleware": NEXT
    | {
        "middleware.ts": """
        import { NextResponse } from 'next/server';
        export function middleware(request) {
          if (request.nextUrl.pathname.startsWith('/open/listed')) return NextResponse.next();
          if (!request.cookies.get('session')) return NextResponse.redirect(new URL('/login', request.url));
          return NextResponse.next();
        }
        export const config = { matcher: ['/((?!open/excluded|_next).*)'] };
        """,
        **{f"app/{path}/route.ts": ANSWER for path in ("open/listed", "open/excluded", "protected/a")},
    },
    "a library's middleware for Next": NEXT
    | {
        "middleware.ts": "import { moat } from 'moat';\nexport default moat();\n"
        "export const config = { matcher: '/unknown/:rest*' };",
        **{f"app/{path}/route.ts": ANSWER for path in ("open/a", "unknown/a/b")},
    },
    "a check in a Spring service": {
        "src/main/java/a/A.java": f"""package a;\n{SPRING}
        @RestController class A {{
            Orders orders;
            @GetMapping("/unknown/b") Object a(@LoginUser Integer id) {{ return orders.of(id); }}
            @GetMapping("/open/a") Object b(@RequestParam Integer userId) {{ return orders.of(userId); }}
            @GetMapping("/unknown/a") @RequireLogin Object c() {{ return null; }}
        }}
        @interface RequireLogin {{}}""",
        "src/main/java/a/Orders.java": "package a;\ninterface Orders { Object of(Integer id); }",
        "src/main/java/a/OrdersImpl.java": """package a;
        class OrdersImpl implements Orders {
            public Object of(Integer id) {
                if (id == null) throw new UnauthorizedException();
                return load(id);
            }
        }""",
    },
    "a filter that goes on in a callback": {
        "src/main/java/a/A.java": f"""package a;\n{SPRING}import org.springframework.web.server.WebFilter;
        @RestController class A {{ @GetMapping("/open/a") void a() {{}} }}
        @Component class Language implements WebFilter {{
            public Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain) {{
                if (exchange.getRequest().getCookies().getFirst("language") == null) remember(exchange);
                return Mono.empty().then(Mono.defer(() -> chain.filter(exchange)));
            }}
        }}"""
    },
    "a filter of the project's own in Shiro": {
        "src/main/java/a/A.java": f"""package a;\n{SPRING}
        import org.apache.commons.lang3.StringUtils;
        import org.apache.shiro.spring.web.ShiroFilterFactoryBean;
        @RestController class A {{ @GetMapping("/open/a") void a() {{}} @GetMapping("/protected/a") void b() {{}} }}
        class Wall extends AccessControlFilter {{
            boolean isAccessAllowed(ServletRequest request, ServletResponse response, Object value) {{ return false; }}
            boolean onAccessDenied(ServletRequest request, ServletResponse response) {{
                if (StringUtils.isBlank(request.getHeader("token"))) throw new Problem();
                return true;
            }}
        }}
        class Setup {{
            @Bean ShiroFilterFactoryBean shiro() {{
                filters.put("wall", new Wall());
                paths.put("/open/**", "anon");
                paths.put("/**", "wall");
            }}
        }}"""
    },
    "Ktor's interceptors, plugins and helpers": {
        "A.kt": """
        import io.ktor.server.application.*
        import io.ktor.server.routing.*
        val Wall = createRouteScopedPlugin("wall") { onCall { call -> call.respond(HttpStatusCode.Unauthorized) } }
        fun Route.staff(vararg roles: String, build: Route.() -> Unit) { authenticate("jwt") { build() } }
        fun Application.module() {
            intercept(ApplicationCallPipeline.Setup) { call.response.header("a", "b") }
            routing {
                get("/open/a") { }
                staff("a", "b") { get("/protected/a") { } }
                route("/unknown") { install(Wall); get("/a") { } }
                route("/protected/b") {
                    intercept(ApplicationCallPipeline.Plugins) {
                        if (call.request.headers["Authorization"] == null) call.respond(HttpStatusCode.Unauthorized)
                    }
                    get { }
                }
            }
        }
        """
    },
    "a strategy that the project names": {
        "a.ts": """
        import { Controller, Get, UseGuards } from '@nestjs/common';
        import { AuthGuard, PassportStrategy } from '@nestjs/passport';
        import { Strategy } from 'passport-jwt';
        class Staff extends PassportStrategy(Strategy, 'staff') {}
        @Controller() export class A { @Get('protected/a') @UseGuards(AuthGuard('staff')) a() {} }
        """
    },
    "a builder of guards": {
        "go.mod": "module ex.org/m\n",
        "main.go": """
        package main
        import "github.com/gin-gonic/gin"
        type Options struct { Optional bool }
        type Gate struct { options Options }
        func (g *Gate) Loose() *Gate { copied := *g; copied.options.Optional = true; return &copied }
        func (g *Gate) Add() gin.HandlerFunc {
            return func(c *gin.Context) {
                if c.GetHeader("Authorization") == "" && !g.options.Optional { c.AbortWithStatus(401) }
            }
        }
        func main() {
            r, g := gin.New(), &Gate{options: Options{Optional: false}}
            r.GET("/unknown/a", g.Add(), func(c *gin.Context) {})
            r.GET("/unknown/b", g.Loose().Add(), func(c *gin.Context) {})
            r.Run()
        }
        """,
    },
    "a failure that is only a guess": {
        "go.mod": "module ex.org/m\n",
        "main.go": """
        package main
        import "github.com/gin-gonic/gin"
        type Users interface { LoadUser(c *gin.Context) (bool, error) }
        var users Users
        func load(c *gin.Context) {
            if _, err := users.LoadUser(c); err != nil { c.Abort() }
        }
        func main() { r := gin.New(); r.GET("/unknown/a", load, func(c *gin.Context) {}); r.Run() }
        """,
    },
    "Spring's router functions": {
        "src/main/java/a/A.java": """package a;
        import org.springframework.web.servlet.function.*;
        import org.springframework.security.config.annotation.web.builders.HttpSecurity;
        class A {
            @Bean RouterFunction<ServerResponse> routes() {
                return RouterFunctions.route()
                    .GET("/open/a", request -> ServerResponse.ok().build())
                    .GET("/protected/a", request -> ServerResponse.ok().build()).build();
            }
            @Bean SecurityFilterChain chain(HttpSecurity http) {
                return http.authorizeHttpRequests(
                    rules -> rules.requestMatchers("/open/**").permitAll().anyRequest().authenticated()).build();
            }
        }"""
    },
}


@pytest.mark.parametrize("project", PROJECTS)
def test_access(assert_access, project):
    assert_access(PROJECTS[project])


def test_a_check_in_the_handler_is_named(routes):
    found = routes(PROJECTS["a check in what an Express handler calls"]).endpoints
    assert found["GET /unknown/deep"].authentication == ("(in the handler)",)


def test_repositories_that_a_starter_exports_are_reported(routes):
    files = {"build.gradle": "implementation 'org.springframework.boot:spring-boot-starter-data-rest'\n"}
    assert "Spring Data REST" in str(routes(files | {"src/main/java/a/A.java": "package a; class A {}"}).unresolved)
