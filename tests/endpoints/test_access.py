"""Each route's path starts with the access that it must get."""

import pytest

GO = {"go.mod": "module ex.org/m\n"}
SPRING = "import org.springframework.web.bind.annotation.*;\n"
RESOURCES = "src/main/resources/application.yml"

PROJECTS = {
    "express": {
        "app.js": """
        const express = require('express'), jwt = require('jsonwebtoken'), app = express(), h = (q, s) => s.end();
        const gate = (q, s, go) => {
          try { q.who = jwt.verify(q.headers.authorization, 'k'); go() } catch (e) { s.sendStatus(403) }
        };
        const authenticate = (q, s, next) => { if (q.cookies.sid) q.user = load(q.cookies.sid); next() };
        const auth = ({ required = true } = {}) => (q, s, next) => !q.user && required ? s.sendStatus(401) : next();
        const forgetful = (q, s, next) => { if (!q.user) s.status(401); next() };
        const named = (q, s, next) => q.body.name ? next() : s.sendStatus(400);
        const typed = (q, s, next) => typeof q.headers.authorization !== 'undefined' ? next() : s.sendStatus(403);
        const lastly = (q, s, next) => { try { q.user = jwt.verify(q.cookies.t, 'k') } catch {} finally { next() } };
        app.use(express.json());
        app.get('/protected/typeof', typed, h);
        app.get('/open/finally', lastly, h);
        app.get('/protected/by-its-code', gate, h);
        app.get('/open/only-loads', authenticate, h);
        app.get('/protected/option', auth(), h);
        app.get('/open/option', auth({ required: false }), h);
        app.get('/open/goes-on', forgetful, h);
        app.post('/open/validated', named, h);
        app.get('/unknown/library', require('gatekeeper')(), h);
        app.get('/unknown/chosen', process.env.STRICT ? gate : named, h);
        app.get('/unknown/checks-itself', (req, res) => {
          if (!req.user) return res.sendStatus(401);
          res.end();
        });
        if (process.env.LOCKED) {
          app.use('/unknown/flag', gate);
        }
        app.get('/unknown/flag', h);
        app.use((q, s, next) => ['/open/listed'].includes(q.path) || q.method === 'OPTIONS'
          ? next() : gate(q, s, next));
        app.get('/open/listed', h);
        app.get('/protected/later', h);
        app.listen(1);
        """
    },
    "express with passport and a mounted guard": {
        "app.js": """
        const express = require('express'), passport = require('passport'), app = express(), h = (q, s) => s.end();
        const maybe = (q, s, next) =>
          passport.authenticate('jwt', (err, user) => { q.user = user; next() })(q, s, next);
        const guest = (q, s, next) => { q.user = q.session.user || { name: 'guest' }; next() };
        const member = (q, s, next) => q.user ? next() : s.redirect('/login');
        app.get('/protected/jwt', passport.authenticate('jwt'), h);
        app.get('/open/anonymous', passport.authenticate(['jwt', 'anonymous']), h);
        app.get('/open/callback', maybe, h);
        app.get('/open/guest', guest, member, h);
        app.get('/protected/member', member, h);
        app.use('/open', (q, s, next) => q.path.startsWith('/free') ? next() : s.sendStatus(401));
        app.get('/open/free', h);
        app.listen(1);
        """
    },
    "fastify": {
        "app.js": """
        const app = require('fastify')(), h = async () => 1;
        app.decorate('signedIn', async (request, reply) => {
          try { await request.jwtVerify() } catch (e) { reply.send(e) }
        });
        app.get('/protected/hook', { onRequest: [app.signedIn] }, h);
        app.get('/open/quiet', { onRequest: async request => { try { await request.jwtVerify() } catch (e) {} } }, h);
        app.register(async inner => { inner.addHook('preHandler', app.signedIn); inner.get('/protected/scope', h) });
        app.get('/open/outside', h);
        """
    },
    "nest": {
        "main.ts": """
        import { Controller, Get, Module, SetMetadata, UseGuards } from '@nestjs/common'
        import { NestFactory } from '@nestjs/core'
        import { AuthGuard } from '@nestjs/passport'
        const KEY = 'anyone', Anyone = () => SetMetadata(KEY, true), Public = () => SetMetadata('unused', true)
        class Gate extends AuthGuard('jwt') {
          canActivate(context) {
            if (this.reflector.getAllAndOverride(KEY, [context.getHandler(), context.getClass()])) return true
            return super.canActivate(context)
          }
        }
        class Lenient extends AuthGuard('jwt') { handleRequest(err, user) { return user || null } }
        @Controller() class Pages {
          @Get('protected/global') a() {}
          @Get('open/marked') @Anyone() b() {}
          @Get('protected/mark-that-nothing-reads') @Public() c() {}
          @Get('open/lenient') @Anyone() @UseGuards(Lenient) d() {}
        }
        @Module({ controllers: [Pages], providers: [{ provide: APP_GUARD, useClass: Gate }] }) class App {}
        async function start() { const app = await NestFactory.create(App); await app.listen(1) }
        """
    },
    "gin": GO
    | {
        "main.go": """
        package main
        import "github.com/gin-gonic/gin"
        func check(strict bool) gin.HandlerFunc {
            return func(c *gin.Context) {
                if c.GetHeader("Authorization") == "" && strict { c.AbortWithStatus(401) }
            }
        }
        func noAbort(c *gin.Context) {
            if _, ok := c.Get("user"); !ok { c.JSON(401, nil); return }
        }
        func h(c *gin.Context) {}
        func main() {
            r := gin.Default()
            r.GET("/protected/strict", check(true), h)
            r.GET("/open/lenient", check(false), h)
            r.GET("/open/not-aborted", noAbort, h)
            r.GET("/open/before", h)
            r.Use(gin.BasicAuth(gin.Accounts{"a": "b"}))
            r.GET("/protected/after", h)
        }
        """
    },
    "net/http with a wrapped server": GO
    | {
        "main.go": """
        package main
        import ("net/http"; "strings")
        func wall(next http.Handler) http.Handler {
            return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
                if !strings.HasPrefix(r.URL.Path, "/open/") {
                    if _, err := r.Cookie("sid"); err != nil { http.Error(w, "no", http.StatusUnauthorized); return }
                }
                next.ServeHTTP(w, r)
            })
        }
        func h(w http.ResponseWriter, r *http.Request) {}
        func main() {
            mux := http.NewServeMux()
            mux.HandleFunc("GET /open/a", h)
            mux.HandleFunc("GET /protected/a", h)
            http.ListenAndServe(":1", wall(mux))
        }
        """
    },
    "fastapi": {
        "app.py": """
        from fastapi import Depends, FastAPI, Header, HTTPException
        from fastapi.security import HTTPBearer
        app, strict, lenient = FastAPI(), HTTPBearer(), HTTPBearer(auto_error=False)
        def get_current_user(token=Depends(lenient)):
            return find(token) if token else None
        def caller(user=Depends(get_current_user)):
            if user is None:
                raise HTTPException(403)
        def keyed(x_api_key: str = Header(None)):
            if x_api_key != KEY:
                raise HTTPException(401)
        @app.get("/open/optional")
        def a(user=Depends(get_current_user)): return 1
        @app.get("/protected/nested", dependencies=[Depends(caller)])
        def b(): return 1
        @app.get("/protected/scheme")
        def c(token=Depends(strict)): return 1
        @app.get("/protected/header", dependencies=[Depends(keyed)])
        def d(): return 1
        """
    },
    "flask": {
        "app.py": """
        from functools import wraps
        from flask import Blueprint, Flask, abort, redirect, request, session
        from flask_jwt_extended import jwt_required
        from flask_login import login_required
        app, staff = Flask(__name__), Blueprint("staff", __name__)
        def members(view):
            @wraps(view)
            def inner(*args, **kwargs):
                if "user_id" not in session:
                    return redirect("/login")
                return view(*args, **kwargs)
            return inner
        @staff.before_request
        def wall():
            if request.path != "/open/exempt" and not session.get("user"):
                abort(401)
        @app.get("/protected/own")
        @members
        def a(): return ""
        @login_required
        @app.get("/open/above")
        def b(): return ""
        @app.get("/open/optional")
        @jwt_required(optional=True)
        def c(): return ""
        @staff.get("/protected/hook")
        def d(): return ""
        @staff.get("/open/exempt")
        def e(): return ""
        app.register_blueprint(staff)
        """
    },
    "flask with a blueprint's hook for the whole application": {
        "app.py": """
        from flask import Blueprint, Flask, abort, session
        app, accounts = Flask(__name__), Blueprint("accounts", __name__)
        @accounts.before_app_request
        def wall():
            if not session.get("user"):
                abort(401)
        @app.get("/protected/elsewhere")
        def a(): return ""
        app.register_blueprint(accounts)
        """
    },
    "fastapi with listed middleware": {
        "app.py": """
        from fastapi import FastAPI
        from starlette.middleware import Middleware
        class Wall(BaseHTTPMiddleware):
            async def dispatch(self, request, call_next):
                if request.url.path.startswith("/open") or request.headers.get("authorization"):
                    return await call_next(request)
                return Response(status_code=401)
        app = FastAPI(middleware=[Middleware(Wall)])
        @app.get("/open/a")
        def a(): return 1
        @app.get("/protected/a")
        def b(): return 1
        """
    },
    "nest with middleware on the application": {
        "main.ts": """
        import { Controller, Get, Module } from '@nestjs/common'
        import { NestFactory } from '@nestjs/core'
        import basicAuth from 'express-basic-auth'
        @Controller() class Pages { @Get('protected/a') a() {} @Get('open/a') b() {} }
        @Module({ controllers: [Pages] }) class App {}
        async function start() {
          const app = await NestFactory.create(App)
          app.use('/protected', basicAuth({ users }))
          await app.listen(1)
        }
        """
    },
    "fastify with a library's plugin": {
        "app.js": """
        const app = require('fastify')();
        app.register(require('@fastify/bearer-auth'), { keys });
        app.get('/unknown/a', async () => 1);
        """
    },
    "django": {
        "site/settings.py": """
        ROOT_URLCONF = "site.urls"
        MIDDLEWARE = ["django.contrib.auth.middleware.LoginRequiredMiddleware"]
        REST_FRAMEWORK = {"DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"]}
        """,
        "site/urls.py": """
        from django.contrib.auth.decorators import login_not_required
        from django.urls import path
        from rest_framework.permissions import SAFE_METHODS, AllowAny, BasePermission, IsAdminUser
        from rest_framework.views import APIView
        def page(request): return 1
        @login_not_required
        def front(request): return 1
        class Reads(BasePermission):
            def has_permission(self, request, view):
                return request.method in SAFE_METHODS
        class Default(APIView):
            def get(self, request): return 1
        class Anyone(Default):
            permission_classes = [AllowAny]
        class Either(Default):
            permission_classes = [IsAdminUser | Reads]
        class Both(Default):
            permission_classes = [IsAdminUser & Reads]
        urlpatterns = [
            path("protected/page", page), path("open/page", front), path("protected/default", Default.as_view()),
            path("open/anyone", Anyone.as_view()), path("open/either", Either.as_view()),
            path("protected/both", Both.as_view()),
        ]
        """,
    },
    "ktor": {
        "App.kt": """
        import io.ktor.server.routing.*
        fun Application.module() {
            routing {
                authenticate("jwt") { get("/protected/a") { } }
                authenticate(optional = true) { get("/open/optional") { } }
            }
        }
        """
    },
    "spring security with computed lists": {
        RESOURCES: "shop:\n  free-urls: [/open/listed]\n",
        "src/main/java/Shop.java": """@ConfigurationProperties("shop") class Shop { List<String> freeUrls; }""",
        "src/main/java/Pages.java": SPRING
        + """@RestController class Pages {
            @GetMapping("/open/listed") void a() {}
            @Anyone @GetMapping("/open/marked") void b() {}
            @DataPermission(enable = false) @GetMapping("/open/listed") void c(int overload) {}
            @GetMapping("/protected/rest") void d() {}
            @GetMapping("/unknown/flag") void e() {}
            @PreAuthorize("hasRole('A')") @Anyone @GetMapping("/unknown/not-enabled") void f() {} }""",
        "src/main/java/Security.java": """class Security { Shop shop;
            @Bean SecurityFilterChain chain(HttpSecurity http) {
                if (shop.isOdd()) {
                    http.authorizeRequests().antMatchers("/unknown/flag").permitAll();
                }
                for (String url : shop.getFreeUrls()) http.authorizeRequests().antMatchers(url).permitAll();
                return http.authorizeRequests().antMatchers(marked()).permitAll().anyRequest().authenticated().build();
            }
            String[] marked() {
                return pathsOf(mapping.getHandlerMethods(), m -> m.hasMethodAnnotation(Anyone.class)); } }""",
    },
    "spring interceptors, aspects and resolvers": {
        "Pages.java": SPRING
        + """@RestController class Pages {
            @GetMapping("/protected/in/a") void a() {}
            @Anyone @GetMapping("/open/in/marked") void b() {}
            @GetMapping("/open/in/excluded") void c() {}
            @GetMapping("/open/outside") void d() {}
            @Staff @GetMapping("/protected/aspect") void e() {}
            @GetMapping("/protected/resolver") void f(@Caller Person caller) {} }""",
        "Gate.java": """class Gate implements HandlerInterceptor {
            public boolean preHandle(HttpServletRequest request, HttpServletResponse response, Object handler) {
                if (!(handler instanceof HandlerMethod)) return true;
                if (((HandlerMethod) handler).getMethodAnnotation(Anyone.class) != null) return true;
                return request.getSession().getAttribute("user") != null; } }""",
        "Web.java": """class Web { public void addInterceptors(InterceptorRegistry registry) {
            registry.addInterceptor(new Gate()).addPathPatterns("/*/in/**").excludePathPatterns("/**/excluded"); } }""",
        "Check.java": """@Aspect class Check {
            @Before("@annotation(Staff)") void check() { StpUtil.checkRole("a"); } }""",
        "Callers.java": """class Callers implements HandlerMethodArgumentResolver {
            public boolean supportsParameter(MethodParameter p) { return p.hasParameterAnnotation(Caller.class); }
            public Object resolveArgument(MethodParameter p, Views v, NativeWebRequest request, Binders b) {
                if (request.getHeader("token") == null) throw new Refused();
                return new Person(); } }""",
    },
    "shiro": {
        "Pages.java": SPRING
        + """@RestController class Pages {
            @GetMapping("/open/a") void a() {} @GetMapping("/protected/a") void b() {} }""",
        "Shiro.java": """class Shiro { @Bean ShiroFilterFactoryBean filter() {
            map.put("/open/**", "anon"); map.put("/**", "authc"); return bean; } }""",
    },
    "sa-token in kotlin": {
        "Pages.kt": """import org.springframework.web.bind.annotation.*
        @RestController class Pages {
            @GetMapping("/open/a") fun a() {}
            @GetMapping("/protected/a") fun b() {}
        }
        class Web {
            fun addInterceptors(registry: InterceptorRegistry) {
                registry.addInterceptor(SaInterceptor {
                    SaRouter.match("/**").notMatch("/open/**").check { StpUtil.checkLogin() } })
            }
        }
        """
    },
    "spring security only in the build": {
        "pom.xml": "<project><artifactId>spring-boot-starter-security</artifactId></project>",
        "src/main/java/Pages.java": SPRING
        + """@RestController class Pages { @GetMapping("/unknown/a") void a() {} }""",
    },
    "jax-rs": {
        "Pens.java": """import jakarta.ws.rs.*;
        @Path("/") @RolesAllowed("user") class Pens {
            @GET @Path("protected/a") void a() {}
            @GET @Path("open/a") @PermitAll void b() {} }"""
    },
}


@pytest.mark.parametrize("project", PROJECTS)
def test_access(assert_access, project):
    assert_access(PROJECTS[project])


def test_only_guards_that_refuse_are_named(routes):
    found = routes(PROJECTS["express"]).endpoints
    assert found["GET /protected/by-its-code"].authentication == ("gate",)
    assert found["GET /open/only-loads"].authentication == ()


def test_the_inner_of_two_wrappers_round_a_router_is_named(routes):
    source = """
    package main
    import "net/http"
    func tokenAuth(next http.Handler) http.Handler {
        return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { next.ServeHTTP(w, r) })
    }
    func basicAuth(next http.Handler) http.Handler {
        return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
            if _, _, ok := r.BasicAuth(); !ok { http.Error(w, "no", http.StatusUnauthorized); return }
            next.ServeHTTP(w, r)
        })
    }
    func h(w http.ResponseWriter, r *http.Request) {}
    func main() {
        mux, api := http.NewServeMux(), http.NewServeMux()
        api.HandleFunc("GET /api/a", h)
        mux.Handle("/api/", tokenAuth(basicAuth(api)))
        http.ListenAndServe(":1", mux)
    }
    """
    endpoint = routes(GO | {"main.go": source}).endpoints["GET /api/a"]
    assert endpoint.access == "protected" and "basicAuth" in endpoint.authentication


def test_both_wrappers_round_a_handler_are_named(routes):
    source = """const app = require('express')(), h = (req, res) => res.end();
    const requireAuth = (next) => (req, res) => req.user ? next(req, res) : res.sendStatus(401);
    const requireAdmin = (next) => (req, res) => req.user.admin ? next(req, res) : res.sendStatus(403);
    app.get('/a', requireAuth(requireAdmin(h)));"""
    assert routes({"app.js": source}).endpoints["GET /a"].authentication == ("requireAuth", "requireAdmin")


def test_a_comment_does_not_register_a_filter(routes):
    source = """import jakarta.servlet.*; import jakarta.servlet.http.*;
    import org.springframework.boot.web.servlet.FilterRegistrationBean;
    class Wall implements Filter {
        public void doFilter(HttpServletRequest request, HttpServletResponse response, FilterChain chain) {
            if (request.getHeader("Authorization") == null) { response.sendError(401); return; }
            chain.doFilter(request, response);
        }
    }
    @Configuration class Filters {
        @Bean FilterRegistrationBean timing() {
            // Runs before Wall.
            return new FilterRegistrationBean(new Timing());
        }
        @Bean FilterRegistrationBean wall() {
            FilterRegistrationBean bean = new FilterRegistrationBean(new Wall());
            bean.addUrlPatterns("/inner/*");
            return bean;
        }
    }
    @RestController class Pages { @GetMapping("/inner/a") void a() {} @GetMapping("/b") void b() {} }"""
    found = routes({"src/main/java/Pages.java": SPRING + source}).endpoints
    assert (found["GET /inner/a"].access, found["GET /b"].access) == ("protected", "open")


def test_a_filter_chain_that_a_profile_decides_is_still_named(routes):
    source = """@Configuration @Profile("secure") class Security {
        @Bean SecurityFilterChain chain(HttpSecurity http) {
            return http.authorizeHttpRequests(rules -> rules.anyRequest().authenticated()).build();
        }
    }
    @Configuration @Profile("!secure") class NoSecurity {
        @Bean SecurityFilterChain chain(HttpSecurity http) {
            return http.authorizeHttpRequests(rules -> rules.anyRequest().permitAll()).build();
        }
    }
    @RestController class Pages { @GetMapping("/a") void a() {} }"""
    endpoint = routes({"src/main/java/Pages.java": SPRING + source}).endpoints["GET /a"]
    assert (endpoint.access, endpoint.authentication) == ("unknown", ("SecurityFilterChain.authenticated",))


def test_a_guard_that_never_ends_is_unknown(routes):
    source = """const app = require('express')();
    const spin = (req, res, next) => req.user ? next() : spin(req, res, next);
    app.get('/a', spin, (req, res) => res.end());"""
    assert routes({"app.js": source}).endpoints["GET /a"].access == "unknown"


def test_an_unread_library_that_a_guard_hands_the_request_to_may_refuse(routes):
    source = """
    import acme
    from fastapi import Depends, FastAPI, Request
    app = FastAPI()
    def screen(request: Request):
        return acme.inspect(request)
    @app.get("/a", dependencies=[Depends(screen)])
    def a(): ...
    """
    assert routes({"app.py": source}).endpoints["GET /a"].access == "unknown"
