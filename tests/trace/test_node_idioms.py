"""What ordinary TypeScript and JavaScript programs do with their persistence libraries."""


def test_mongoose_and_express(check_comments):
    check_comments({
        "package.json": '{"dependencies": {"mongoose": "1", "express": "1", "passport": "1"}}',
        "keeper.js": """const mongoose = require('mongoose');
            const schema = new mongoose.Schema({ name: String });
            schema.statics.isTaken = async function (name) { return this.findOne({ name }); };
            schema.methods.retire = function () { return this.deleteOne(); };
            module.exports = mongoose.model('Keeper', schema);""",
        "meal.js": """const mongoose = require('mongoose');
            const schema = new mongoose.Schema({ animal: { type: mongoose.Schema.ObjectId, ref: 'Animal' } });
            schema.pre(/^find/, function () { this.populate('animal'); });
            module.exports = mongoose.model('Meal', schema);""",
        "animal.js": """const mongoose = require('mongoose');
            const schema = new mongoose.Schema({ keeper: { type: mongoose.Schema.ObjectId, ref: 'Keeper' } });
            schema.virtual('meals', { ref: 'Meal', localField: '_id', foreignField: 'animal' });
            schema.pre('deleteOne', async function () { await this.model('Meal').deleteMany({}); });
            module.exports = mongoose.model('Animal', schema);""",
        "generic.js": """exports.listOf = (Model, populate) => async (req, res, next) => {
              res.json(await Model.find().populate(populate)); };""",
        "app.js": """const express = require('express'); const passport = require('passport');
            const { Strategy } = require('passport-jwt'); const { listOf } = require('./generic');
            const Animal = require('./animal'); const Keeper = require('./keeper'); const Meal = require('./meal');
            passport.use(new Strategy({}, async (payload, done) => done(null, await Keeper.findById(payload.id))));
            const app = express();
            app.get('/taken', async (req, res) => { await Keeper.isTaken('a'); }); // GET /taken => keepers
            app.put('/retire', async (req, res) => { // PUT /retire => keepers*
              const found = await Keeper.findById(1); await found.retire(); });
            app.get('/fed', async (req, res) => { await Animal.find().populate('meals'); });
              // GET /fed => animals meals
            app.get('/meals', async (req, res) => { await Meal.find(); }); // GET /meals => animals meals
            app.delete('/animal', async (req, res) => { // DELETE /animal => animals* meals*
              const found = await Animal.findById(1); await found.deleteOne(); });
            app.get('/joined', async (req, res) => { // GET /joined => animals keepers
              await Animal.aggregate([{ $lookup: { from: 'keepers', as: 'a' } }]); });
            app.get('/all', listOf(Keeper)); // GET /all => keepers
            app.get('/me', passport.authenticate('jwt'), (req, res) => res.json({})); // GET /me => keepers
            app.use(async (req, res, next) => { await Keeper.updateOne({}); next(); });
            app.get('/late', (req, res) => res.json({})); // GET /late => keepers*
            app.listen(1);""",
    })  # fmt: skip


def test_typeorm(check_comments):
    check_comments({
        "package.json": '{"dependencies": {"typeorm": "1"}}',
        "model.ts": """import {
          Entity, ManyToMany, ManyToOne, OneToMany, JoinTable, PrimaryColumn, BaseEntity } from 'typeorm';
            @Entity() export class Keeper extends BaseEntity { @PrimaryColumn() id: number; }
            @Entity() export class Meal { @PrimaryColumn() id: number; @ManyToOne(() => Animal) animal: Animal; }
            @Entity() export class Animal { @PrimaryColumn() id: number;
              @OneToMany(() => Meal, (meal) => meal.animal) meals: Promise<Meal[]>;
              @ManyToMany(() => Keeper) @JoinTable({ name: 'duties' }) keepers: Keeper[]; }""",
        "care.ts": """import { Repository, DataSource, getRepository } from 'typeorm';
            import { Animal, Keeper, Meal } from './model';
            const load = async <T>(Kind: T, id: number, options?: object) => Kind.findOne(id, options);
            export class Care { constructor(private animals: Repository<Animal>, private source: DataSource) {}
              deep() { // Care.deep => animal meal
                const query = this.source.getRepository(Meal).createQueryBuilder('m');
                query.leftJoinAndSelect('m.animal', 'a'); return query.getMany(); }
              far() { // Care.far => animal duties keeper meal
                  return getRepository(Meal).createQueryBuilder('m')
                  .leftJoin('m.animal', 'a').leftJoin('a.keepers', 'k'); }
              change() { return this.animals.createQueryBuilder().update().set({}).execute(); }
                // Care.change => animal*
              drop() { return this.animals.createQueryBuilder().delete().execute(); } // Care.drop => animal*
              link() { // Care.link => duties*
                return this.source.createQueryBuilder().relation(Animal, 'keepers').of(1).add(2); }
              within() { return this.source.transaction((manager) => manager.save(new Meal())); }
                // Care.within => meal*
              made() { return this.animals.create({}); } // Care.made =>
              active() { return load(Keeper, 1); } // Care.active => keeper
              async pushed(keeper: Keeper) { // Care.pushed => animal* duties*
                const found = await this.animals.findOneBy({}); found.keepers.push(keeper);
                  await this.animals.save(found); }
              raw(parts: string[]) { return this.source.query(parts.join(' ')); } // Care.raw => ?
            }""",
    })  # fmt: skip


def test_sequelize(check_comments):
    check_comments({
        "package.json": '{"dependencies": {"sequelize": "1"}}',
        "db.js": """const { Sequelize, DataTypes } = require('sequelize'); const sequelize = new Sequelize();
            const db = {};
            db.pen = sequelize.define('pen', { name: DataTypes.STRING });
            db.animal = sequelize.define('animal', { name: DataTypes.STRING });
            db.log = sequelize.define('log', { name: DataTypes.STRING });
            db.pen.hasMany(db.animal); db.animal.belongsTo(db.pen);
            db.animal.afterDestroy(async () => { await db.log.create({}); });
            module.exports = db;""",
        "care.js": """const db = require('./db'); const Pen = db.pen;
            exports.aliased = () => Pen.findAll({ include: ['animals'] }); // aliased => animals pens
            exports.every = () => db.pen.findAll({ include: { all: true } }); // every => animals pens
            exports.scoped = () => db.pen.scope('wide').findAll(); // scoped => pens
            exports.hooked = () => db.animal.destroy({}); // hooked => animals* logs*
            exports.chained = () => db.pen.findByPk(1).then((found) => found.update({})); // chained => pens*
            exports.nested = () => db.pen.create({}, { include: [db.animal] }); // nested => animals* pens*
            exports.raw = (parts) => db.sequelize.query(parts.join(' ')); // raw => ?
            """,
    })  # fmt: skip


def test_prisma_and_knex(check_comments):
    check_comments({
        "package.json": '{"dependencies": {"@prisma/client": "1", "knex": "1"}}',
        "prisma/schema.prisma": "model Pen {\n id Int @id\n animals Animal[]\n}\n"
        "model Animal {\n id Int @id\n penId Int\n pen Pen @relation(fields: [penId], references: [id])\n}",
        "care.ts": """import { PrismaClient } from '@prisma/client'; const prisma = new PrismaClient();
            const withAnimals = { animals: true };
            export const shared = () => prisma.pen.findMany({ include: withAnimals }); // shared => Animal Pen
            export const local = () => { // local => Animal Pen
              const where = { animals: { some: {} } }; return prisma.pen.findMany({ where }); };
            export const fluent = () => prisma.pen.findUnique({}).animals(); // fluent => Animal Pen
            export const within = () => prisma.$transaction((tx) => tx.animal.deleteMany()); // within => Animal*
            export const raw = () => prisma.$queryRaw`SELECT * FROM "Pen"`; // raw => Pen
            export const unsafe = (parts: string[]) => prisma.$queryRawUnsafe(parts.join('')); // unsafe => ?
            export const any = (name: string) => prisma[name].findMany(); // any => ?
            """,
        "built.js": """const knex = require('knex')({});
            exports.joined = () => knex('pens').join('animals as a', 'a.pen', 'pens.id'); // joined => ?
            """,
    })  # fmt: skip


def test_a_service_that_extends_prismas_client(check_comments):
    check_comments({
        "prisma/schema.prisma": "model FeedToken {\n id Int @id\n}",
        "client.ts": "import { PrismaClient } from '@prisma/client'; export class Store extends PrismaClient {}",
        "care.ts": """import { Store } from './client';
            export class Care { constructor(private prisma: Store, private db: Store) {}
              drop() { return this.prisma.feedToken.deleteMany(); } // Care.drop => FeedToken*
              list() { return this.db.feedToken.findMany(); } // Care.list => FeedToken
            }""",
    })  # fmt: skip


def test_an_empty_trace_says_that_it_stopped_at_a_variable_that_leads_to_a_table(tables):
    traced = tables({
        "package.json": '{"dependencies": {"pg": "8", "@trpc/server": "11"}}',
        "store.ts": """import { Pool } from 'pg'
            export function keep() { new Pool().query('insert into notes values (1)') }""",
        "notes.ts": """import { keep } from './store'; import { procedure } from '@trpc/server'
            export const add = procedure.input({}).mutation(() => keep())""",
        "router.ts": "import { add } from './notes'\nexport const router = { add }",
        "limits.ts": "export const limits = { size: 1 }",
        "route.ts": """import { router } from './router'; import { limits } from './limits'
            import { serve } from '@trpc/server'
            export function handle() { return serve({ router }) }
            export function size() { return limits }""",
    })  # fmt: skip
    assert [traced(name) for name in ("keep", "handle", "size")] == ["notes*", "?", ""]
