"""Faults that would be wrong for a whole application: routes that nobody mentions, and a guard that is misread."""

import pytest
from services.systems import boot, controller, java, pom

GO = {"go.mod": "module ex.org/m\n"}
GIN = """package main
import ("os"; "github.com/gin-gonic/gin"; "ex.org/plugins")
func h(c *gin.Context) {}
func main() { r := gin.New(); %s
r.Run() }"""
BASIC = 'gin.BasicAuth(gin.Accounts{"a": "b"})'
SPRING = """import org.springframework.web.bind.annotation.*;
@RestController class Orders { @GetMapping("/unknown/orders") String list() { return ""; } }"""
SECURITY = """import org.springframework.security.config.annotation.web.builders.HttpSecurity;
class Security extends WebSecurityConfigurerAdapter { protected void configure(HttpSecurity http) { %s; } }"""

PROJECTS = {
    "a guarded group in the first branch": GO
    | {
        "main.go": GIN
        % f"""var g *gin.RouterGroup
        if os.Getenv("PASSWORD") != "" {{
            g = r.Group("/", {BASIC})
        }} else {{
            g = &r.RouterGroup
        }}
        g.GET("/unknown/a", h)
        r.GET("/open/b", h)"""
    },
    "a guarded group in the last branch": GO
    | {
        "main.go": GIN
        % f"""g := r.Group("/")
        if os.Getenv("PASSWORD") != "" {{
            g = r.Group("/", {BASIC})
            g.GET("/protected/inside", h)
        }}
        g.GET("/unknown/a", h)
        g = r.Group("/", {BASIC})
        g.GET("/protected/after", h)"""
    },
    "a wrapper that is reached in a way that is not followed": GO
    | {
        "main.go": """package main
        import "net/http"
        func h(w http.ResponseWriter, r *http.Request) {}
        func gate(next http.Handler) http.Handler {
            return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
                if r.Header.Get("Authorization") == "" { w.WriteHeader(401); return }
                next.ServeHTTP(w, r)
            })
        }
        func main() {
            private, public := http.NewServeMux(), http.NewServeMux()
            private.HandleFunc("/unknown/a", h)
            public.HandleFunc("/open/a", h)
            guarded := gate(private)
            http.ListenAndServe(":1", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
                if isPrivate(r) { guarded.ServeHTTP(w, r) } else { public.ServeHTTP(w, r) }
            }))
        }"""
    },
    "a library's middleware that our own calls, under a base path that nothing sets": GO
    | {
        "main.go": """package main
        import ("github.com/gin-gonic/gin"; jwt "github.com/appleboy/gin-jwt/v2")
        var BasePath string
        func either(second gin.HandlerFunc) gin.HandlerFunc {
            return func(c *gin.Context) { if c.IsAborted() { return }; second(c) }
        }
        func main() {
            r := gin.New()
            tokens, _ := jwt.New(nil)
            r.GET(BasePath+"/protected/a", either(tokens.MiddlewareFunc()), func(c *gin.Context) {})
        }"""
    },
    "a login page, and requests that only ask what is allowed": {
        "Orders.java": SPRING.replace("unknown", "protected"),
        "Login.java": SPRING.replace("Orders", "Login").replace("/unknown/orders", "/open/in"),
        "Security.java": SECURITY
        % """http.authorizeRequests().requestMatchers(CorsUtils::isPreFlightRequest).permitAll()
        .anyRequest().authenticated().and().formLogin().loginPage("/open/in").permitAll()""",
    },
    "middleware appended to a list": GO
    | {
        "main.go": GIN
        % """var none []gin.HandlerFunc
        r.Group("/open", append(none, gin.Logger())...).GET("/a", h)
        r.Group("/open", append(make([]gin.HandlerFunc, 0), gin.Logger())...).GET("/b", h)
        r.Group("/unknown", append(plugins.All(), gin.Logger())...).GET("/a", h)"""
    },
    "guards that start on the line after their names, and errors that know their status": {
        "app.ts": """import express from 'express';
        import { read } from './missing';
        class TokenError extends Error { status = 401 }
        const gate =
          (...roles: string[]) =>
          (req, res, next) => { if (!read(req.headers.authorization)) throw new TokenError(); next() };
        const app = express();
        app.get('/protected/a', gate(), (req, res) => res.end());
        app.listen(1);"""
    },
    "Django middleware that exempts routes by name": {
        "settings.py": "ROOT_URLCONF = 'urls'\nMIDDLEWARE = ['gate.Gate']\n",
        "gate.py": """from django.contrib.auth.decorators import login_required
class Gate:
    def process_view(self, request, view_func, view_args, view_kwargs):
        if request.resolver_match.url_name in ("about",):
            return None
        return login_required(view_func)(request, *view_args, **view_kwargs)
""",
        "urls.py": """from django.urls import path
def view(request): pass
urlpatterns = [path('open/<two-words:id>/', view, name='about'), path('protected/', view, name='home')]
""",
    },
    "a filter with a list of matchers": {
        "Api.kt": """import org.springframework.web.bind.annotation.*
        @RestController class Api {
            @GetMapping("/open/a") fun a() = ""
            @PostMapping("/protected/a") fun b() = ""
        }""",
        "Gate.kt": """import org.springframework.web.filter.OncePerRequestFilter
        import org.springframework.security.web.util.matcher.AntPathRequestMatcher
        import org.springframework.http.HttpMethod
        @Component class Gate : OncePerRequestFilter() {
            private val free = listOf(AntPathRequestMatcher("/*/a", HttpMethod.GET.name()))
            override fun doFilterInternal(request: HttpServletRequest, response: Response, chain: FilterChain) {
                val isFree = request.method.equals("options", ignoreCase = true) || free.any { it.matches(request) }
                if (!isFree && request.getHeader("Authorization") == null) return response.sendError(401)
                chain.doFilter(request, response)
            }
        }""",
    },
    "aspects for annotations that promise a check": {
        "Api.java": """import org.springframework.web.bind.annotation.*;
        @interface RequiresLogin {}
        @interface RequiresRole {}
        @RestController class Api {
            @RequiresLogin @GetMapping("/protected/a") String a() { return ""; }
            @RequiresRole @GetMapping("/unknown/a") String b() { return ""; }
        }""",
        "Checks.java": """import org.aspectj.lang.annotation.*;
        @Aspect class Checks {
            static final String MARKED = "@annotation(" + "RequiresLogin)";
            @Before(MARKED) void login() { if (Users.getCurrentUser() == null) throw new UnauthorizedException(); }
            @Before("@annotation(RequiresRole)") void role() { rules.apply(); }
        }""",
    },
    "dependencies that a function puts in a type": {
        "main.py": """from typing import Annotated
from fastapi import FastAPI, Security
from fastapi.security import HTTPBearer
app = FastAPI()
def needs(*scopes):
    return Annotated[str, Security(HTTPBearer(), scopes=list(scopes))]
Reader = needs("read")
@app.get('/protected/alias')
def a(user: Reader): pass
@app.get('/protected/call')
def b(user: needs("write")): pass
"""
    },
    "decorators whose names promise nothing": {
        "app.py": """from functools import update_wrapper
from flask import Flask, abort, session
app = Flask(__name__)
def owner(view):
    def wrapper():
        return view() if session.get("user") else abort(403)
    return update_wrapper(wrapper, view)
def misread(view):
    REGISTRY.add(view, otherwise=403)
    return view
@app.get('/protected/a')
@owner
def a(): pass
@app.get('/unknown/a')
@misread
def b(): pass
"""
    },
    "a library's guard that is called optional": {
        "app.py": """from flask import Flask
from flask_httpauth import HTTPTokenAuth
app, optional_auth = Flask(__name__), HTTPTokenAuth()
@app.get('/unknown/a')
@optional_auth.login_required
def a(): pass
"""
    },
    "a gate that answers with an error of its own choice": {
        "app.js": """const app = require('express')();
        app.use((q, s, next) => q.session.user || q.path === '/open/a' || listed(q.path) ? next() : s.sendStatus(500));
        app.get('/open/a', (q, s) => s.end());
        app.get('/unknown/a', (q, s) => s.end());
        app.listen(1);""",
    },
    "a set of prefixes, one from the environment, and a rate limit": {
        ".env.example": "BASE_API_URL=open/v2\n",
        "app.js": """const app = require('express')();
        const rateLimit = (q, s, next) => used(q.user.id) > 9 ? s.sendStatus(403) : next();
        new Set(['/open', `/${process.env.BASE_API_URL}`]).forEach(base => app.get(base, rateLimit, (q, s) => s.end()));
        app.listen(1);""",
    },
    "hundreds of rules in one chain": {
        "Orders.java": SPRING.replace("unknown", "protected"),
        "Security.kt": "import org.springframework.security.config.annotation.web.builders.HttpSecurity\n"
        "class Security { @Bean fun chain(http: HttpSecurity) = http.authorizeRequests()"
        + "".join(f'.antMatchers("/page{number}").permitAll()\n' for number in range(100))
        + ".anyRequest().authenticated().and().build() }",
    },
    "rules from a database": {
        "Orders.java": SPRING,
        "Security.java": SECURITY % "http.authorizeRequests().withObjectPostProcessor(new Rules())",
    },
    "another decision manager": {
        "Orders.java": SPRING,
        "Security.java": SECURITY % "http.authorizeRequests().accessDecisionManager(own).anyRequest().permitAll()",
    },
}


@pytest.mark.parametrize("project", PROJECTS)
def test_access(assert_access, project):
    assert_access(PROJECTS[project])


def express(before, *more):
    rows = [f"app.post('/orders/{number}', h);" for number in range(15)]
    head = "const app = require('express')(), h = (q, s) => s.end();"
    gate = "const gate = (q, s, next) => q.user ? next() : s.sendStatus(401);"
    return {"app.js": "\n".join([head, gate, before, *rows, *more, "app.listen(1);"])}


@pytest.mark.parametrize(
    ("files", "access"),
    [
        (express(""), "open"),
        (express("app.post('/login', h);"), "unknown"),
        (express("app.post('/login', h); app.use(gate);"), "protected"),
        (express("app.use(gate); app.post('/login', h);"), "unknown"),
    ],
)
def test_an_answer_for_every_route_must_fit_the_login(routes, files, access):
    assert {found.access for name, found in routes(files).endpoints.items() if "/orders" in name} == {access}


UNREAD = {
    "go": GO
    | {
        "routes.go": """package m
        import web "ex.org/rare"
        func list(c *web.Context) {}
        func Register(m *web.App, client *web.Client) {
            m.Get("/orders", list)
            client.Get("/orders", &page)
        }"""
    },
    "javascript": {
        "app.js": """const app = require('rare')();
        $.get('/orders', function (data) { show(data) });
        api.post('/orders', body);

        app.get('/orders', (req, res) => res.end());"""
    },
    "python": {"app.py": "from rare import app, client\nclient.get('/orders', {})\n\n\n@app.get('/a')\ndef a(): ...\n"},
}


@pytest.mark.parametrize("language", UNREAD)
def test_a_route_of_any_framework_is_a_gap_and_a_request_is_not(routes, language):
    found = routes(UNREAD[language])
    assert not found.listed and [route.line for route in found.unresolved] == [5]


def test_unread_code_that_registers_routes_is_reported(routes):
    found = routes(GO | {"main.go": GIN % "plugins.RegisterRoutes(r)\nplugins.Serve(r)"})
    assert [route.reason for route in found.unresolved] == [
        "a router is handed to RegisterRoutes, which cannot be followed"
    ]


def test_lists_of_django_patterns_are_added_up(routes):
    urls = """from django.conf.urls.i18n import i18n_patterns
from django.conf.urls.static import static
from django.urls import path
def view(request): pass
urlpatterns = i18n_patterns(path('a/', view)) + static('/media/')
"""
    found = routes({"settings.py": "ROOT_URLCONF = 'urls'\n", "urls.py": urls})
    assert found.listed == ["ANY /a/"] and not found.unresolved


def test_a_plugin_that_is_mounted_by_reflection_leaves_the_application_listed(routes):
    main = """from fastapi import FastAPI
app = FastAPI()
@app.get('/a')
def a(): pass
"""
    found = routes({"main.py": main, "plugins.py": "def add(target, own):\n    target.include_router(own)\n"})
    assert found.listed == ["GET /a"]


def test_lin_cms_mounts_the_routers_of_its_folder(routes):
    router = """import { LinRouter } from 'lin-mizar';
    const api = new LinRouter({ prefix: '/%s' });
    api.get('/all', ctx => {});
    export { api };"""
    app = "import Koa from 'koa'; import { Loader } from 'lin-mizar'; const app = new Koa(); new Loader({}, app);"
    found = routes({"app/app.js": app, "app/api/book.js": router % "book", "app/plugin/poem.js": router % "poem"})
    assert found.listed == ["GET /book/all"] and [route.file for route in found.unresolved] == ["app/plugin/poem.js"]


def test_a_module_that_only_listens_to_the_start_is_behind_the_guards_of_its_application(assert_access):
    listener = "class Listener { void on(SpringApplication application) {} }"
    assert_access(
        boot("shop", "shop:base")
        | java("shop", "Security", SECURITY % "http.authorizeRequests().anyRequest().authenticated()")
        | {"base/pom.xml": pom("base")}
        | java("base", "Listener", listener, "org.springframework.boot.SpringApplication")
        | controller("base", "/protected/a")
    )
