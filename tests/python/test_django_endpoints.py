from textwrap import dedent

import pytest

SETTINGS = """
    ROOT_URLCONF = "shop.urls"
    API = "api/v1/"
    REST_FRAMEWORK = {"DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"]}
"""
IMPORTS = """
from django.conf import settings
from django.contrib import admin
from django.contrib.auth.decorators import login_required
from django.contrib.auth.mixins import LoginRequiredMixin
from django.http import Http404, JsonResponse
from django.shortcuts import redirect
from django.urls import include, path, re_path
from django.utils.decorators import method_decorator
from django.views import View, generic
from django.views.decorators.http import require_http_methods, require_POST
from django.views.static import serve
from rest_framework import generics, mixins, permissions, routers, status, viewsets
from rest_framework.decorators import action, api_view, permission_classes
from rest_framework.response import Response
from shop import views
"""


@pytest.fixture
def routes(scan):
    def read(urls, views="def home(request): ...", **others):
        modules = {name: IMPORTS + dedent(text) for name, text in {"urls": urls, "views": views, **others}.items()}
        files = {f"shop/{name}.py": text for name, text in modules.items()}
        return scan({"manage.py": "", "shop/__init__.py": "", "shop/settings.py": SETTINGS, **files}).routes

    return read


def by_route(routes):
    assert not routes.unresolved
    return {f"{endpoint.method} {endpoint.path}": endpoint for endpoint in routes.endpoints}


def test_includes_give_the_whole_path_once_for_each_mount(routes):
    found = routes(
        r"""
        inner = [re_path(r"^(?P<year>\d{4})/(\w+)\.csv/?$", views.home)]
        urlpatterns = [
            path(settings.API, include("shop.orders")),
            path("old/", include(("shop.orders", "old"))),
            path("admin/", admin.site.urls),
            path("auth/", include("rest_framework.urls")),
            re_path(r"^media/(?P<path>.*)$", serve),
        ]
        urlpatterns += [path("reports/", include([path("by/", include(inner))]))]
        for name in ("about", "help"):
            urlpatterns.append(path(route=f"{name}/", view=views.home))
        """,
        orders='urlpatterns = [path("orders/<int:id>/", views.home)]',
        unused='urlpatterns = [path("unused/", views.home)]',
    )
    assert set(by_route(found)) == {
        "ANY /api/v1/orders/{id}/",
        "ANY /old/orders/{id}/",
        "ANY /reports/by/{year}/{arg1}.csv",
        "ANY /about/",
        "ANY /help/",
    }
    assert {(endpoint.handler, endpoint.handler_file) for endpoint in found.endpoints} == {("home", "shop/views.py")}


def test_decorators_and_wrappers_give_verbs_and_guards(routes):
    found = routes(
        """
        urlpatterns = [
            path("pay", login_required(require_POST(views.pay))),
            path("cart", views.cart),
            path("ping", views.ping),
            path("me", views.me),
        ]
        """,
        """
        def pay(request): return redirect("/")
        @require_http_methods(["GET", "DELETE"])
        def cart(request):
            if missing: raise Http404
            return JsonResponse({})
        @api_view(["POST"])
        @permission_classes([permissions.AllowAny])
        def ping(request): return Response(status=status.HTTP_202_ACCEPTED)
        @api_view()
        def me(request): ...
        """,
    )
    assert {route: (endpoint.status_codes, endpoint.authentication) for route, endpoint in by_route(found).items()} == {
        "POST /pay": ((302,), ("login_required",)),
        "GET /cart": ((200, 404), ()),
        "DELETE /cart": ((200, 404), ()),
        "POST /ping": ((202,), ()),
        "GET /me": ((200,), ("IsAuthenticated",)),
    }


def test_class_views_inherit_their_verbs_and_guards(routes):
    found = routes(
        """
        urlpatterns = [
            path("edit", views.edit),
            path("page", views.ListView.as_view()),
            path("terms", generic.TemplateView.as_view()),
            path("order", views.Order.as_view()),
        ]
        """,
        """
        from django.views.generic import ListView
        class Base(LoginRequiredMixin, View):
            def get(self, request): ...
        class Edit(Base):
            def put(self, request): ...
        edit = Edit.as_view()
        @method_decorator(login_required, name="dispatch")
        class ListView(ListView): ...
        class Order(generics.RetrieveUpdateDestroyAPIView):
            http_method_names = ["get", "patch", "head", "options"]
            permission_classes = [permissions.IsAuthenticatedOrReadOnly]
        """,
    )
    assert {route: (endpoint.handler, *endpoint.authentication) for route, endpoint in by_route(found).items()} == {
        "GET /edit": ("Edit.get", "LoginRequiredMixin"),
        "PUT /edit": ("Edit.put", "LoginRequiredMixin"),
        "GET /page": ("ListView.get", "login_required"),
        "GET /terms": ("TemplateView.get",),
        "GET /order": ("Order.get",),
        "PATCH /order": ("Order.patch", "IsAuthenticatedOrReadOnly"),
    }


VIEWSETS = """
    class OrderSerializer: ...
    class Orders(viewsets.ModelViewSet):
        serializer_class = OrderSerializer
        lookup_field = "number"
        @action(["post"], detail=True, url_path="mark-paid", permission_classes=[permissions.IsAdminUser])
        def pay(self, request, number): return Response(status=202)
        @pay.mapping.delete
        def refund(self, request, number): ...
        @action(detail=False)
        def recent(self, request): ...
    class Tags(mixins.ListModelMixin, viewsets.GenericViewSet): ...
"""


def test_a_router_gives_each_viewset_its_routes(routes):
    urls = """
        router = routers.DefaultRouter()
        router.register("orders", views.Orders, basename="order")
        urlpatterns = [path("api/", include(router.urls)), path("tags", views.Tags.as_view({"get": "list"}))]
    """
    found = by_route(routes(urls, VIEWSETS))
    assert set(found) == {
        *("GET /api/orders/", "POST /api/orders/", "GET /api/orders/recent/", "GET /tags"),
        *(f"{verb} /api/orders/{{number}}/" for verb in ("GET", "PUT", "PATCH", "DELETE")),
        *(f"{verb} /api/orders/{{number}}/mark-paid/" for verb in ("POST", "DELETE")),
    }
    created, paid = found["POST /api/orders/"], found["POST /api/orders/{number}/mark-paid/"]
    assert (created.status_codes, created.request_type) == ((201,), "OrderSerializer")
    assert (created.authentication, paid.authentication) == (("IsAuthenticated",), ("IsAdminUser",))
    assert (paid.handler, paid.status_codes) == ("Orders.pay", (202,))
    assert found["GET /api/orders/"].response_type == "list[OrderSerializer]"
    assert found["DELETE /api/orders/{number}/"].status_codes == (204,)


def test_routers_can_be_subclassed_merged_and_nested(routes):
    found = routes(
        """
        from rest_framework_nested.routers import NestedSimpleRouter
        from shop.api import tags
        class Router(routers.SimpleRouter): ...
        router = Router(trailing_slash=False)
        router.registry.extend(tags.registry)
        inner = NestedSimpleRouter(tags, "tags", lookup="tag")
        inner.register("aliases", views.Tags, basename="alias")
        urlpatterns = router.urls + inner.urls
        """,
        VIEWSETS,
        api='tags = routers.SimpleRouter()\ntags.register("tags", views.Tags, basename="tag")',
    )
    assert set(by_route(found)) == {"GET /tags", "GET /tags/{tag_pk}/aliases/"}


def test_what_cannot_be_followed_is_reported_and_never_guessed(routes):
    found = routes(
        """
        import os
        urlpatterns = [
            path(os.environ["SECRET"], views.home),
            path("gone/", include("shop.gone")),
            path("again/", include("shop.urls")),
            path("plugins/", include([one.url for one in plugins])),
            path("ok/", views.home),
        ]
        """
    )
    assert [endpoint.path for endpoint in found.endpoints] == ["/ok/"]
    assert [route.line - IMPORTS.count("\n") for route in found.unresolved] == [4, 5, 7]


def test_an_app_with_no_project_lists_its_own_urls(scan):
    files = {"app/urls.py": "from django.urls import path\nfrom .views import a\nurlpatterns = [path('a/', a)]"}
    assert set(by_route(scan(files | {"app/views.py": "def a(request): ..."}).routes)) == {"ANY /a/"}
