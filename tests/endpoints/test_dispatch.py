import pytest

GO = """package main

import "net/http"

func main() { http.HandleFunc("/a", serve) }

func serve(w http.ResponseWriter, r *http.Request) {
%s
}
"""
DJANGO = 'from django.urls import path\n\ndef a(request):\n%s\n\nurlpatterns = [path("a", a)]\n'


@pytest.mark.parametrize(
    ("body", "verbs"),
    [
        ('\tswitch r.Method {\n\tcase http.MethodPut, "PATCH":\n\tdefault:\n\t\tw.WriteHeader(405)\n\t}', "PATCH PUT"),
        ('\tswitch r.Method {\n\tcase "DELETE":\n\t}\n\tswitch kind {\n\tcase "PUT":\n\t}', "DELETE"),
        ('\tif r.Method != http.MethodPost {\n\t\thttp.Error(w, "no", 400)\n\t}', "POST"),
        ('\tif r.Method == "OPTIONS" {\n\t\treturn\n\t}', "ANY"),
        ('\tif r.Method == "GET" {\n\t\tshow()\n\t} else {\n\t\tchange()\n\t}', "ANY"),
        ('\tif upstream.Method == "POST" {\n\t}', "ANY"),
    ],
)
def test_a_go_handler_has_the_verbs_that_it_tests_for(routes, body, verbs):
    assert routes({"go.mod": "module shop", "main.go": GO % body}).listed == [f"{verb} /a" for verb in verbs.split()]


@pytest.mark.parametrize(
    ("body", "verbs"),
    [
        ('    if request.method == "POST":\n        save()\n    return page()', "GET POST"),
        ('    if request.method != "POST":\n        return page()\n    save()', "GET POST"),
        ('    if request.method not in ("PUT", "PATCH"):\n        raise Http404', "PATCH PUT"),
        ("    return page()", "ANY"),
        ('    return form(request)\ndef form(it):\n    if it.method == "POST":\n        save()', "GET POST"),
    ],
)
def test_a_django_view_has_the_verbs_that_it_tests_for(routes, body, verbs):
    found = routes({"settings.py": 'ROOT_URLCONF = "urls"', "urls.py": DJANGO % body})
    assert found.listed == [f"{verb} /a" for verb in verbs.split()]
