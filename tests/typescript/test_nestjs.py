import pytest

NEST = """
import { All, Body, Controller, Delete, Get, HttpCode, HttpStatus, Module, NotFoundException, Post, RequestMethod,
  UseGuards, VERSION_NEUTRAL, Version, VersioningType, applyDecorators } from '@nestjs/common'
import { APP_GUARD, NestFactory, RouterModule } from '@nestjs/core'
"""
HEALTH = "@Controller('health') export class Health { @Get() up() {} @Post() reset() {} }"


def main(*lines, module="AppModule"):
    return (
        f"async function start() {{ const app = await NestFactory.create({module})\n"
        + "\n".join(lines)
        + "\napp.listen() }"
    )


@pytest.fixture
def routes(scan):
    return lambda files: scan({path: NEST + text for path, text in files.items()}).routes


def listed(found):
    assert not found.unresolved
    return {f"{endpoint.method} {endpoint.path}" for endpoint in found.endpoints}


def test_paths_come_from_constants_lists_and_own_decorators(routes):
    found = routes(
        {
            "paths.ts": """export enum Paths { Orders = 'orders' }
                export const AdminController = (path) => applyDecorators(Controller(`admin/${path}`))""",
            "orders.ts": """import { Paths, AdminController } from './paths'
                @Controller({ path: Paths.Orders })
                class Orders { @Get([':id', 'by/:code/']) one() {} @All('*') rest() {} helper() {} }
                @AdminController('jobs') class Jobs { @Delete() clear() {} }""",
            "orders.spec.ts": HEALTH,
        }
    )
    assert listed(found) == {
        "GET /orders/{id}",
        "GET /orders/by/{code}",
        "ANY /orders/{wildcard}",
        "DELETE /admin/jobs",
    }


@pytest.mark.parametrize(
    ("exclude", "expected"),
    [
        ("'health{/*rest}'", {"GET /health", "POST /health"}),
        ("'health'", {"GET /health", "POST /health"}),
        ("{ path: 'health', method: RequestMethod.GET }", {"GET /health", "POST /api/health"}),
        ("'/', 'health/(.*)'", {"GET /api/health", "POST /api/health"}),
    ],
)
def test_the_global_prefix_spares_what_it_excludes(routes, exclude, expected):
    start = main("const prefix = 'api'", f"app.setGlobalPrefix(prefix, {{ exclude: [{exclude}] }})")
    assert listed(routes({"main.ts": start, "health.ts": HEALTH})) == expected


def test_a_prefix_from_settings_is_its_default_or_unresolved(routes):
    files = {"main.ts": main("app.setGlobalPrefix(app.get(Config).getOrThrow('app.prefix'))"), "health.ts": HEALTH}
    unknown = routes(files)
    assert (unknown.endpoints, len(unknown.unresolved)) == ([], 1)
    files["config.ts"] = "export default registerAs('app', () => ({ prefix: process.env.PREFIX || 'v2' }))"
    assert listed(routes(files)) == {"GET /v2/health", "POST /v2/health"}


@pytest.mark.parametrize(
    ("kind", "expected"),
    [("URI", {"GET /v1/a", "GET /v2/b", "GET /v3/b", "GET /b/old"}), ("HEADER", {"GET /a", "GET /b", "GET /b/old"})],
)
def test_only_uri_versions_are_part_of_the_path(routes, kind, expected):
    controllers = """@Controller('a') class A { @Get() a() {} }
        @Controller({ path: 'b', version: ['2', '3'] })
        class B { @Get() b() {} @Version(VERSION_NEUTRAL) @Get('old') old() {} }"""
    start = main(f"app.enableVersioning({{ type: VersioningType.{kind}, defaultVersion: '1' }})")
    assert listed(routes({"main.ts": start, "a.ts": controllers})) == expected


def test_each_application_has_its_own_prefix_and_module_paths(routes):
    uses = "import { Ops } from '../ops'\n"
    tree = "RouterModule.register([{ path: 'in', children: [{ path: 'ops', module: Ops }] }])"
    found = routes(
        {
            "ops.ts": """@Controller('up') class Up { @Get() up() {} }
                @Module({ controllers: [Up] }) export class Ops {}""",
            "seed/main.ts": uses + "NestFactory.create(Ops).then(fillDatabase)",
            "a/main.ts": f"{uses}@Module({{ imports: [Ops, {tree}] }}) class AppModule {{}}\n{main()}",
            "b/main.ts": f"{uses}import {{ setUp }} from './setup'\n{main('setUp(app)', module='Ops')}",
            "b/setup.ts": "export function setUp(app) { app.setGlobalPrefix('b') }",
        }
    )
    assert {(endpoint.application, endpoint.path) for endpoint in found.endpoints} == {
        ("a", "/in/ops/up"),
        ("b", "/b/up"),
    }


def test_a_controller_inherits_the_routes_that_it_does_not_override(routes):
    found = routes(
        {
            "base.ts": "export abstract class Crud { @Get() list() {} @Delete(':id') remove() {} }",
            "tags.ts": "import { Crud } from './base'\n@Controller('tags') class Tags extends Crud { remove() {} }",
        }
    )
    assert [(endpoint.path, endpoint.handler, endpoint.file) for endpoint in found.endpoints] == [
        ("/tags", "Tags.list", "base.ts")
    ]


def test_status_codes_and_message_types(routes):
    source = """@Controller() class Orders {
        @Post('a') make(@Body() order: NewOrder): Promise<Order[]> {}
        @Post('b') @HttpCode(HttpStatus.NO_CONTENT) drop(): Promise<void> { throw new NotFoundException() } }"""
    found = [
        (endpoint.status_codes, endpoint.request_type, endpoint.response_type)
        for endpoint in routes({"a.ts": source}).endpoints
    ]
    assert found == [((201,), "NewOrder", "Order[]"), ((204, 404), "", "")]


def test_guards_and_middleware_show_where_they_apply(routes):
    source = """
        const Public = () => SetMetadata('public', true)
        class JwtGuard { canActivate(context) { return this.reflector.get('public', context.getHandler()) } }
        class RolesGuard { canActivate(context) { return context.getRequest().user.roles.includes('a') } }
        class ThrottlerGuard { canActivate() { return true } }
        function authenticate(req, res, next) { if (req.user) next(); else res.sendStatus(401) }
        @Controller() class Pages {
          @Get('a') @UseGuards(ThrottlerGuard, RolesGuard) a() {}
          @Get('b') @Public() @ApiBearerAuth() b() {}
          @Get('c/:id') @Public() c() {}
        }
        @Module({ controllers: [Pages], providers: [{ provide: APP_GUARD, useClass: JwtGuard }] })
        class AppModule { configure(consumer) { consumer.apply(authenticate).exclude('a', 'b').forRoutes(Pages) } }
    """
    found = routes({"main.ts": source + main()})
    assert [endpoint.authentication for endpoint in found.endpoints] == [
        ("JwtGuard", "RolesGuard"),
        (),
        ("authenticate",),
    ]
