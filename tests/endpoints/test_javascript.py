def test_express_routers_three_deep_give_the_whole_prefix_once_per_mount(routes):
    found = routes(
        {
            "app.js": """
            const express = require('express');
            const { PREFIX } = require('./names');
            const app = express();
            app.use(`${PREFIX}/v1`, require('./api'));
            app.use('/old', require('./api'));
        """,
            "names.js": "exports.PREFIX = process.env.PREFIX || '/api';",
            "api/index.js": """
            module.exports = require('express').Router().use('/shops/:shop', require('./orders').router);
        """,
            "api/orders.js": """
            const router = require('express').Router();
            router.route('/orders/:id(\\\\d+)').get(show).delete(remove);
            module.exports = { router };
        """,
        }
    )
    assert found.listed == [
        "DELETE /api/v1/shops/{shop}/orders/{id}",
        "DELETE /old/shops/{shop}/orders/{id}",
        "GET /api/v1/shops/{shop}/orders/{id}",
        "GET /old/shops/{shop}/orders/{id}",
    ]


def test_routers_of_one_name_in_two_functions_are_bound_by_scope(routes):
    found = routes(
        {
            "app.ts": """
        import express, { Router } from 'express';
        function cats() { const router = Router(); router.get('/purr', h); return router; }
        function dogs() { const router = Router(); router.get('/bark', h); return router; }
        export function createApp() { return express().use('/cats', cats()).use('/dogs', dogs()); }
    """
        }
    )
    assert found.listed == ["GET /cats/purr", "GET /dogs/bark"]


def test_clients_maps_settings_and_tests_are_not_endpoints(routes):
    found = routes(
        {
            "app.js": """
            import express from 'express';
            import axios from 'axios';
            const app = express(), api = axios.create(), map = new Map();
            app.get('env');
            api.get('/remote', options); axios.post('/remote', body); map.get('/key');
            export const save = (api, data) => api.post('/saved', data);
            app.get('/real', (req, res) => res.end());
        """,
            "app.test.js": "import express from 'express'; express().get('/only-in-a-test', h);",
        }
    )
    assert (found.listed, found.unresolved) == (["GET /real"], [])


def test_two_applications_keep_their_own_prefixes(routes):
    server = "const e = require('express'), r = e.Router(); r.get('/ping', h); e().use('{}', r);"
    found = routes(
        {
            "shop/package.json": "{}",
            "shop/app.js": server.format("/shop"),
            "bank/package.json": "{}",
            "bank/app.js": server.format("/bank"),
        }
    )
    assert {name: endpoint.application for name, endpoint in found.endpoints.items()} == {
        "GET /bank/ping": "bank",
        "GET /shop/ping": "shop",
    }


def test_a_prefix_that_cannot_be_folded_is_reported_and_not_guessed(routes):
    found = routes(
        {
            "app.js": """
        const express = require('express'), app = express(), router = express.Router();
        router.get('/items', h);
        app.use('/' + tenant(), router);
    """
        }
    )
    assert found.listed == []
    assert found.unresolved == [("app.js", 3, "its prefix depends on tenant")]


def test_a_router_that_is_never_mounted_is_reported(routes):
    found = routes({"app.js": "const e = require('express'); e().get('/a', h);\ne.Router().get('/dead', h);"})
    assert found.listed == ["GET /a"]
    assert [route.line for route in found.unresolved] == [2]


def test_a_prefix_comes_from_committed_settings(routes):
    found = routes(
        {
            "app.js": "const e = require('express'); e().use(process.env.API_PREFIX, e.Router().get('/a', h));",
            ".env.example": "PORT=1\nAPI_PREFIX=/v3 # the default\n",
        }
    )
    assert found.listed == ["GET /v3/a"]


def test_routers_in_class_fields_tables_and_containers(routes):
    found = routes(
        {
            "main.ts": """
            import express from 'express';
            import { container } from 'tsyringe';
            import { Pens, Inks } from './routes';
            class App {
              private app: express.Application;
              constructor(parts: any[]) { this.app = express(); parts.forEach(p => this.app.use('/api', p.router)); }
            }
            new App([new Pens(), container.resolve(Inks)]);
        """,
            "routes.ts": """
            import { Router } from 'express';
            abstract class Base { router: Router; constructor() { this.router = Router(); this.fill(); } }
            export class Pens extends Base {
              path = '/pens';
              constructor() { super(); }
              fill() { this.router.post(`${this.path}/:id`, this.make.bind(this)); }
              make(req, res) { res.status(201).end(); }
            }
            const table = [{ method: 'get', path: '/inks' }, { method: 'put', path: '/inks/:id' }];
            export class Inks {
              router = Router();
              constructor() { for (const { method, path } of table) this.router[method](path, h); }
            }
        """,
        }
    )
    assert found.listed == ["GET /api/inks", "POST /api/pens/{id}", "PUT /api/inks/{id}"]
    assert found.endpoints["POST /api/pens/{id}"].status_codes == (201,)


def test_a_module_that_is_loaded_by_a_computed_name_is_still_read(routes):
    found = routes(
        {
            "app.js": "const app = require('express')(); files.forEach(file => require(file)(app));",
            "routes/pens.js": "module.exports = function (app) { app.get('/pens', list); };",
        }
    )
    assert found.listed == ["GET /pens"]


def test_express_handlers_are_read_through_their_wrappers(routes):
    found = routes(
        {
            "app.ts": """
        import express, { Request, Response } from 'express';
        import { StatusCodes } from 'http-status-codes';
        const safely = fn => (req, res, next) => fn(req, res).catch(next);
        async function create(req: Request<{}, {}, NewPen>, res: Response<Pen>) {
          if (other.status === 418) return res.sendStatus(StatusCodes.CONFLICT);
          res.status(201).json(pen);
        }
        const app = express();
        app.get('/open', h);
        app.use(describe(app));
        app.use('/pens', requireAuth);
        app.post('/pens', cors(), safely(create));
        app.get('/pensioners', h);
    """
        }
    )
    pen = found.endpoints["POST /pens"]
    assert (pen.handler, pen.status_codes, pen.request_type, pen.response_type) == (
        "create",
        (201, 409),
        "NewPen",
        "Pen",
    )
    assert [name for name, endpoint in found.endpoints.items() if endpoint.authentication] == ["POST /pens"]


def test_koa_prefixes_nesting_named_routes_and_mounts(routes):
    found = routes(
        {
            "app.js": """
        const Koa = require('koa'), Router = require('@koa/router'), mount = require('koa-mount');
        const pens = new Router({ prefix: '/pens' }), api = new Router(), inner = new Koa();
        pens.get('pen', '/:id', ctx => { ctx.throw(404); }).del('/:id', jwt(), ctx => { ctx.status = 204; });
        api.prefix('/api').use('/v1', pens.routes(), pens.allowedMethods());
        inner.use(api.routes());
        new Koa().use(mount('/shop', inner));
    """
        }
    )
    assert {name: (endpoint.status_codes, endpoint.authentication) for name, endpoint in found.endpoints.items()} == {
        "GET /shop/api/v1/pens/{id}": ((200, 404), ()),
        "DELETE /shop/api/v1/pens/{id}": ((204,), ("jwt",)),
    }


def test_fastify_plugins_take_a_prefix_unless_they_share_the_scope(routes):
    found = routes(
        {
            "app.ts": """
            import Fastify from 'fastify';
            import fp from 'fastify-plugin';
            import pens from './pens';
            const app = Fastify().withTypeProvider();
            app.register(fp(async shared => { shared.get('/health', h); }), { prefix: '/ignored' });
            app.register(async api => { api.register(pens, { prefix: '/pens' }); }, { prefix: '/api' });
        """,
            "pens.ts": """
            export default async function (fastify) {
              fastify.addHook('onRequest', async request => { await request.jwtVerify(); });
              fastify.post<{ Body: NewPen }>('/', { schema: { response: { 201: pen } } }, h);
              fastify.route({ method: ['GET', 'PUT'], url: '/:id', handler: (request, reply) => reply.code(410) });
            }
        """,
        }
    )
    assert found.listed == ["GET /api/pens/{id}", "GET /health", "POST /api/pens", "PUT /api/pens/{id}"]
    post = found.endpoints["POST /api/pens"]
    assert (post.status_codes, post.request_type, post.authentication) == ((201,), "NewPen", ("request.jwtVerify",))


def test_fastify_autoload_takes_prefixes_from_folders(routes):
    found = routes(
        {
            "app.js": """
            const path = require('node:path'), load = require('@fastify/autoload');
            module.exports = async function (fastify) {
              fastify.register(load, { dir: path.join(__dirname, 'routes'), routeParams: true,
                options: { prefix: '/v1' } });
            };
        """,
            "routes/root.js": "module.exports = async f => { f.get('/', h); };",
            "routes/pens/_id/index.js": "module.exports = async f => { f.put('/cap', h); };",
        }
    )
    assert found.listed == ["GET /v1", "PUT /v1/pens/{id}/cap"]


def test_a_router_mounted_on_an_injected_one_is_resolved_only_if_that_is_the_application(routes):
    found = routes(
        {
            "a.js": """
        const { Router } = require('express');
        exports.pens = ({ apiRouter }) => { apiRouter.use(Router().get('/pens', h)); };
        exports.inks = ({ app }) => { app.use('/v1', Router().get('/inks', h)); };
    """
        }
    )
    assert found.listed == ["GET /v1/inks"]
    assert found.unresolved == [("a.js", 3, "its prefix depends on apiRouter")]


def test_a_router_that_only_holds_middleware_guards_what_follows(routes):
    found = routes(
        {
            "app.js": """
        const express = require('express'), guard = express.Router().use(verifyToken);
        express().get('/open', h).use(guard).get('/closed', safely((req, res) => res.end()));
    """
        }
    )
    assert [(endpoint.path, endpoint.handler, endpoint.authentication) for endpoint in found.endpoints.values()] == [
        ("/closed", "(inline)", ("verifyToken",)),
        ("/open", "h", ()),
    ]
