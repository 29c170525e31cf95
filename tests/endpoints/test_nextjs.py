import pytest

NEXT = {"package.json": '{"dependencies": {"next": "15"}}', "next.config.js": "module.exports = {};"}
GET = "export async function GET() { return Response.json([]); }"
ANY = "export default function handle(req, res) { res.json([]); }"


@pytest.mark.parametrize(
    ("file", "listed"),
    [
        ("app/route.ts", ["GET /"]),
        ("src/app/api/orders/[id]/route.ts", ["GET /api/orders/{id}"]),
        ("app/(shop)/(public)/@side/files/[[...rest]]/route.js", ["GET /files/{rest}"]),
        ("app/%5Fhealth/route.ts", ["GET /_health"]),
        ("app/api/_drafts/route.ts", []),
        ("app/api/orders/route.test.ts", []),
        ("lib/app/orders/route.ts", []),
        ("pages/api/index.ts", ["ANY /api"]),
        ("src/pages/api/auth/[...steps].js", ["ANY /api/auth/{steps}"]),
        ("pages/orders.tsx", []),
    ],
)
def test_the_place_of_a_file_is_its_path(routes, file, listed):
    assert routes(NEXT | {file: f"{GET}\n{ANY}"}).listed == listed


def test_each_way_of_exporting_a_verb(routes):
    found = routes(
        NEXT
        | {
            "lib/orders.ts": """export function drop() { return new Response(null, { status: 204 }); }
export function missing() { return Response.json({ status: 500 }, { status: 404 }); }""",
            "lib/more.ts": "export const PATCH = () => Response.json({});",
            "app/orders/route.ts": """import { withAuth, handlers } from 'guards';
import { missing } from '../../lib/orders';
const add = async () => ok ? Response.json({}, { status: 201 }) : missing();
export const POST = withAuth(add);
export { drop as DELETE } from '../../lib/orders';
export const { GET } = handlers;
export { add as PUT };
export * from '../../lib/more';
function OPTIONS() {}
""",
        }
    )
    assert found.listed == [f"{verb} /orders" for verb in ("DELETE", "GET", "PATCH", "POST", "PUT")]
    post, delete = found.endpoints["POST /orders"], found.endpoints["DELETE /orders"]
    assert (post.line, post.handler, post.status_codes) == (4, "add", (201, 404))
    assert post.authentication == ("guards.withAuth",)
    assert (delete.line, delete.handler_file, delete.status_codes) == (5, "lib/orders.ts", (204,))


@pytest.mark.parametrize(
    ("body", "verbs"),
    [
        ("  if (req.method === 'POST') {\n    save();\n  }", "POST"),
        ("  if (req.method === 'POST') {\n    save();\n  } else {\n    show();\n  }", "GET POST"),
        ("  if (req.method === 'POST') return save();\n  show();", "GET POST"),
        ("  if (req.method !== 'PUT') return res.status(405).end();\n  save();", "PUT"),
        ("  const { query, method } = req;\n  switch (method) {\n    case 'DELETE':\n      drop();\n  }", "DELETE"),
        ("  const verb = req.method;\n  if (verb === 'GET') {\n    show();\n  }", "GET"),
    ],
)
def test_a_pages_handler_has_the_verbs_that_it_answers(routes, body, verbs):
    found = routes(NEXT | {"pages/api/a.js": f"export default function (req, res) {{\n{body}\n}}\n"})
    assert found.listed == [f"{verb} /api/a" for verb in verbs.split()]


def test_each_application_has_its_own_settings(routes):
    found = routes(
        {
            "shop/next.config.mjs": """const basePath = process.env.BASE ?? '/shop';
export default withPlugin({ basePath, pageExtensions: ['api.ts'] });""",
            "shop/pages/api/orders.api.ts": ANY,
            "shop/pages/api/helper.ts": ANY,
            "blog/package.json": NEXT["package.json"],
            "blog/app/feed/route.ts": f"import {{ NextResponse }} from 'next/server';\n{GET}",
            "other/app/feed/route.ts": GET,
        }
    )
    assert {name: endpoint.application for name, endpoint in found.endpoints.items()} == {
        "ANY /shop/api/orders": "shop",
        "GET /feed": "blog",
    }


def test_a_handler_from_a_module_that_also_has_a_default_export(routes):
    found = routes(
        NEXT | {"lib/feed.ts": f"{ANY}\n{GET}", "app/feed/route.ts": "export { GET } from '../../lib/feed';"}
    ).endpoints["GET /feed"]
    assert (found.handler_file, found.handler_line) == ("lib/feed.ts", 2)
