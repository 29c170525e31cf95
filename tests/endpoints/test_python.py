def test_fastapi_prefixes_settings_dependencies_and_models(routes):
    found = routes(
        {
            "shop/__init__.py": "",
            "shop/settings.py": """
            import os
            from functools import lru_cache
            from pydantic import Field
            from pydantic_settings import BaseSettings
            class Settings(BaseSettings):
                api: str = Field(default="/api")
                version: str = os.getenv("VERSION", "v1")
            @lru_cache
            def get_settings(): return Settings()
        """,
            "shop/main.py": """
            from fastapi import FastAPI
            from shop import pens
            from shop.settings import get_settings
            def create_app():
                settings, app = get_settings(), FastAPI()
                app.include_router(pens.router, prefix=f"{settings.api}/{settings.version}")
                return app
        """,
            "shop/pens.py": """
            from typing import Annotated
            from fastapi import APIRouter, Depends, HTTPException, status
            from fastapi.security import OAuth2PasswordBearer
            router = APIRouter(prefix="/pens")
            scheme = OAuth2PasswordBearer("token")
            class NewPen: ...
            class Filters: ...
            def who(token: str = Depends(scheme)): ...
            Caller = Annotated[str, Depends(who)]
            @router.post("/", status_code=status.HTTP_201_CREATED, response_model=list[Pen], responses={409: {}})
            def create(caller: Caller, filters: Annotated[Filters, Depends()], pen: NewPen):
                raise HTTPException(status_code=403)
            @router.api_route("/{name:path}", methods=["GET", "HEAD"])
            def show(name) -> Pen: ...
        """,
        }
    )
    assert found.listed == ["GET /api/v1/pens/{name}", "HEAD /api/v1/pens/{name}", "POST /api/v1/pens/"]
    post = found.endpoints["POST /api/v1/pens/"]
    assert (post.status_codes, post.request_type, post.response_type) == ((201, 403, 409), "NewPen", "list[Pen]")
    assert post.authentication == ("fastapi.security.OAuth2PasswordBearer",)
    assert found.endpoints["GET /api/v1/pens/{name}"].authentication == ()


def test_fastapi_router_subclasses_loops_and_mounted_applications(routes):
    found = routes(
        {
            "main.py": """
        import fastapi
        class AdminRouter(fastapi.APIRouter):
            def __init__(self, **options):
                super().__init__(dependencies=[fastapi.Depends(require_admin)], **options)
        def require_admin(): ...
        users, open_ = AdminRouter(prefix="/users"), fastapi.APIRouter()
        @users.delete("/{id}")
        def remove(id): ...
        open_.add_api_route("/up", lambda: "ok")
        app, inner = fastapi.FastAPI(), fastapi.FastAPI()
        for prefix, router in [("/admin", users), ("", open_)]:
            inner.include_router(router, prefix=prefix)
        app.mount("/v2", inner)
    """
        }
    )
    assert {name: endpoint.authentication for name, endpoint in found.endpoints.items()} == {
        "DELETE /v2/admin/users/{id}": ("require_admin",),
        "GET /v2/up": (),
    }


def test_flask_blueprints_in_a_factory_with_views_in_another_module(routes):
    found = routes(
        {
            "shop/__init__.py": """
            from flask import Flask
            def create_app():
                app = Flask(__name__)
                from shop.pens import bp
                app.register_blueprint(bp, url_prefix="/api/pens")
                return app
        """,
            "shop/pens/__init__.py": """
            from flask import Blueprint
            bp = Blueprint("pens", __name__, url_prefix="/replaced")
            from shop.pens import views
        """,
            "shop/pens/views.py": """
            from . import bp
            @bp.route("/<int:id>", methods=["PUT", "PATCH"])
            @login_required
            def change(id):
                abort(404)
                return {}, 202
        """,
        }
    )
    assert found.listed == ["PATCH /api/pens/{id}", "PUT /api/pens/{id}"]
    put = found.endpoints["PUT /api/pens/{id}"]
    assert (put.handler, put.status_codes, put.authentication) == ("change", (202, 404), ("login_required",))


def test_flask_class_views_inherit_their_verbs(routes):
    found = routes(
        {
            "app.py": """
        from flask import Flask
        from flask.views import MethodView
        from flask_restful import Api, Resource
        class Readable(MethodView):
            def get(self): ...
        class Pens(Readable):
            decorators = [auth.login_required]
            def post(self): return "", 201
        class Ink(Resource):
            def delete(self): ...
        app = Flask(__name__)
        app.add_url_rule("/pens", view_func=Pens.as_view("pens"))
        api = Api(prefix="/v1")
        api.add_resource(Ink, "/inks/<id>", "/ink")
        api.init_app(app)
    """
        }
    )
    assert found.listed == ["DELETE /v1/ink", "DELETE /v1/inks/{id}", "GET /pens", "POST /pens"]
    post = found.endpoints["POST /pens"]
    assert (post.handler, post.status_codes, post.authentication) == ("Pens.post", (201,), ("auth.login_required",))


def test_flask_restx_namespaces(routes):
    found = routes(
        {
            "app.py": """
        from flask import Blueprint, Flask
        from flask_restx import Api, Namespace, Resource
        blueprint = Blueprint("api", __name__, url_prefix="/api")
        api, pens = Api(blueprint), Namespace("pens")
        @pens.route("/<id>")
        class Pen(Resource):
            @pens.expect(new_pen)
            @pens.response(404, "Gone")
            @pens.marshal_with(pen, code=201)
            def put(self): ...
        api.add_namespace(pens)
        api.add_namespace(pens, path="/biros")
        Flask(__name__).register_blueprint(blueprint)
    """
        }
    )
    assert found.listed == ["PUT /api/biros/{id}", "PUT /api/pens/{id}"]
    put = found.endpoints["PUT /api/pens/{id}"]
    assert (put.status_codes, put.request_type, put.response_type) == ((201, 404), "new_pen", "pen")


def test_a_route_on_something_unknown_is_reported_and_not_lost(routes):
    found = routes(
        {
            "main.py": """
        import fastapi
        APIRouter = make_class(fastapi.APIRouter)
        pens, inks = APIRouter(prefix="/pens"), registry[0]
        @pens.get("")
        def list_pens(): ...
        @inks.get("/inks")
        def list_inks(): ...
        fastapi.FastAPI().include_router(pens)
    """
        }
    )
    assert found.listed == ["GET /pens"]
    assert found.unresolved == [("main.py", 7, "its prefix depends on inks")]
