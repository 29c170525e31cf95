"""The explorer's page, its dataset and its export."""

from fastapi import APIRouter, Response

from archmate.analysis.explorer.likec4 import to_likec4
from archmate.functions.report import served_dataset
from archmate.graph.codebase import Codebase
from archmate.ui.explorer import static_files
from archmate.ui.web.errors import NotFound
from archmate.ui.web.schemas import RepositoryRef
from archmate.ui.web.server_state import ClientLeft, CurrentState

routes = APIRouter(include_in_schema=False)
pages = APIRouter(include_in_schema=False)

_MEDIA_TYPES = {"html": "text/html", "js": "text/javascript", "css": "text/css"}


@routes.post("/explorer")
def read_dataset(where: RepositoryRef, server: CurrentState, left: ClientLeft) -> Response:
    with server.serving(left):
        data = served_dataset(where.repo, where.ref, server.job)
    return Response(data, media_type="application/json", headers={"content-encoding": "gzip"})


@routes.post("/explorer/likec4")
def export_likec4(where: RepositoryRef, server: CurrentState, left: ClientLeft) -> str:
    with server.serving(left):
        return to_likec4(Codebase(server.job.repository(where.repo, where.ref, refresh=False), tests=False))


@pages.get("/explore")
async def explorer_page() -> Response:
    return await explorer_file("page.html")


@pages.get("/explore/{name}")
async def explorer_file(name: str) -> Response:
    if name not in static_files():
        raise NotFound("The page has no such file.")
    return Response(static_files()[name], media_type=_MEDIA_TYPES[name.rpartition(".")[2]])
