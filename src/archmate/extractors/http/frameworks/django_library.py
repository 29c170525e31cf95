"""Verbs and status codes of the built-in views and responses of Django and its REST framework."""

_GET, _POST = {"get": 200}, {"post": 200}
_FORM = {"get": 200, "post": 302}
_GENERIC_ACTIONS = {
    "List": {"list": 200},
    "Create": {"create": 201},
    "Retrieve": {"retrieve": 200},
    "Update": {"update": 200, "partial_update": 200},
    "Destroy": {"destroy": 204},
}
VERB_OF_ACTION = {
    "list": "get",
    "retrieve": "get",
    "create": "post",
    "update": "put",
    "partial_update": "patch",
    "destroy": "delete",
}
_VIEWSETS = {"ModelViewSet": "ListCreateRetrieveUpdateDestroy", "ReadOnlyModelViewSet": "ListRetrieve"}
_VIEWS = {
    **dict.fromkeys(("TemplateView", "ListView", "DetailView", "BaseListView", "BaseDetailView", "FilterView"), _GET),
    **dict.fromkeys(("ArchiveIndexView", "DateDetailView", "Feed", "JavaScriptCatalog", "SingleTableView"), _GET),
    **dict.fromkeys((f"{span}ArchiveView" for span in ("Year", "Month", "Week", "Day", "Today")), _GET),
    **dict.fromkeys(("PasswordChangeDoneView", "PasswordResetDoneView", "PasswordResetCompleteView"), _GET),
    **dict.fromkeys(("FormView", "CreateView", "UpdateView", "DeleteView", "ProcessFormView", "LoginView"), _FORM),
    **dict.fromkeys(("PasswordChangeView", "PasswordResetView", "PasswordResetConfirmView"), _FORM),
    **dict.fromkeys((f"Token{job}View" for job in ("ObtainPair", "Refresh", "Verify", "Blacklist")), _POST),
    **dict.fromkeys(("ObtainAuthToken", "obtain_auth_token", "SocialLoginView"), _POST),
    "LogoutView": {"post": 302},
    "RedirectView": {"get": 302},
}

BUILT_IN_PAGES = (
    "django.contrib.admin",
    "django.contrib.staticfiles",
    "django.views.static",
    "drf_spectacular",
    "drf_yasg",
    "rest_framework.documentation",
    "rest_framework.schemas",
    "rest_framework_swagger",
)
VERB_DECORATORS = {"require_GET": "get", "require_safe": "get", "require_POST": "post", "api_view": "get"}
STATUS_CALLS = {
    **dict.fromkeys(("render", "HttpResponse", "JsonResponse", "TemplateResponse", "FileResponse", "Response"), 200),
    **dict.fromkeys(("redirect", "HttpResponseRedirect"), 302),
    **dict.fromkeys(("HttpResponseBadRequest", "ValidationError", "ParseError"), 400),
    **dict.fromkeys(("NotAuthenticated", "AuthenticationFailed"), 401),
    **dict.fromkeys(("HttpResponseForbidden", "PermissionDenied"), 403),
    **dict.fromkeys(("HttpResponseNotFound", "Http404", "get_object_or_404", "get_list_or_404"), 404),
    "HttpResponsePermanentRedirect": 301,
    "HttpResponseNotModified": 304,
    "HttpResponseNotAllowed": 405,
    "HttpResponseGone": 410,
    "HttpResponseServerError": 500,
}


def methods_of(qualified: str) -> dict[str, int]:
    """The handlers and actions that a library's class has, each with its status on success."""
    name = qualified.rpartition(".")[2]
    if qualified.startswith(("dj_rest_auth", "rest_auth", "knox")) and name in ("LoginView", "LogoutView"):
        return _POST
    if not (name in _VIEWSETS or name.endswith(("ModelMixin", "APIView"))):
        return _VIEWS.get(name, {})
    words = _VIEWSETS.get(name, name)
    actions = {action: code for word, own in _GENERIC_ACTIONS.items() if word in words for action, code in own.items()}
    verbs = {VERB_OF_ACTION[action]: code for action, code in actions.items()} if name.endswith("APIView") else {}
    return actions | verbs
