"""The ways in which everyday Node applications reach their tables."""


def test_typeorm_behind_injected_services(check_comments):
    check_comments({
        "package.json": '{"dependencies": {"typeorm": "0.3", "@nestjs/typeorm": "10"}}',
        "src/entities.ts": """import { BaseEntity, Entity, Column, PrimaryGeneratedColumn, ManyToMany, ManyToOne,
      OneToMany, OneToOne, JoinTable, JoinColumn } from 'typeorm';
@Entity('cards') export class Card { @PrimaryGeneratedColumn() id: number; }
@Entity('users') export class User extends BaseEntity {
  @PrimaryGeneratedColumn() id: number;
  @OneToOne(() => Card, { cascade: ['insert', 'update'] }) @JoinColumn() card: Card;
  @OneToMany(() => Room, (room) => room.owner) owned: Room[];
}
@Entity({ name: 'rooms' }) export class Room {
  @PrimaryGeneratedColumn() id: number;
  @ManyToOne(() => User, (user) => user.owned) owner: User;
  @ManyToMany(() => User) @JoinTable() members: User[];
}
""",
        "src/source.ts": "import { DataSource } from 'typeorm';\nexport const AppSource = new DataSource({});\n",
        "src/rooms.ts": """import { Repository, DataSource, EntityTarget, getConnection } from 'typeorm';
import { InjectRepository } from '@nestjs/typeorm';
import { Room, User, Card } from './entities';
import { AppSource } from './source';
const cards = AppSource.getRepository(Card);
export interface IRooms { bare(): Promise<Room>; }
export class Rooms implements IRooms {
  private users = AppSource.getRepository(User);
  constructor(@InjectRepository(Room) private rooms: Repository<Room>, private source: DataSource) {}
  bare() { return this.rooms.findOneBy({ id: 1 }); } // Rooms.bare => rooms
  deep() { return this.rooms.find({ relations: ['owner', 'owner.card'] }); } // Rooms.deep => cards rooms users
  // Rooms.nested => rooms rooms_members_users users
  nested() { return this.rooms.find({ relations: { members: true } }); }
  own() { return this.users.count(); } // Rooms.own => users
  top() { return cards.delete(1); } // Rooms.top => cards*
  record() { return User.findOne({ where: { id: 1 } }); } // Rooms.record => users
  async joinRoom(user: User) { // Rooms.joinRoom => rooms* rooms_members_users*
    const room = await this.bare();
    room.members = [...room.members, user];
    return this.rooms.save(room);
  }
  async handedOn(user: User) { // Rooms.handedOn => rooms* rooms_members_users*
    const room = await this.bare();
    room.members = [user];
    return this.saveRoom(room);
  }
  saveRoom(room: Room) { return this.rooms.save(room); }
  async pushed(user: User) { // Rooms.pushed => rooms* rooms_members_users*
    const room = await this.rooms.findOneBy({ id: 1 });
    room.members.push(user);
    return this.rooms.save(room);
  }
  // Rooms.made => rooms* rooms_members_users*
  made(members: User[]) { return this.rooms.save(this.rooms.create({ members })); }
  prepared(members: User[]) { // Rooms.prepared => rooms* rooms_members_users*
    const fields = { members };
    const room = this.rooms.create(fields);
    return this.rooms.save(room);
  }
  built() { return this.rooms.createQueryBuilder('r').update(Room).set({}).execute(); } // Rooms.built => rooms*
  // Rooms.builtDelete => rooms*
  builtDelete() { return this.rooms.createQueryBuilder().delete().where('id = 1').execute(); }
  // Rooms.byName => cards
  byName() { return this.source.createQueryBuilder().select('*').from('cards', 'c').getRawMany(); }
  // Rooms.inserted => cards*
  inserted() { return getConnection().createQueryBuilder().insert().into(Card).values({}).execute(); }
  // Rooms.together => cards*
  together() { return this.source.transaction(async (manager) => { await manager.save(new Card()); }); }
  async runner() { // Rooms.runner => cards*
    const runner = this.source.createQueryRunner();
    await runner.manager.delete(Card, 1);
  }
  // Rooms.linked => rooms_members_users*
  linked() { return this.source.createQueryBuilder().relation(Room, 'members').of(1).add(2); }
}
const repositoryOf = <E>(target: EntityTarget<E>): Repository<E> => AppSource.getRepository(target);
export function wrapped() { const all = repositoryOf(Card); return all.find(); } // wrapped => cards
export class Web {
  constructor(private rooms: IRooms) {}
  show() { return this.rooms.bare(); } // Web.show => rooms
}
""",
    })  # fmt: skip


def test_mongoose_models_under_other_names(check_comments):
    check_comments({
        "package.json": '{"dependencies": {"mongoose": "8"}}',
        "models/Person.js": """const mongoose = require('mongoose');
const schema = new mongoose.Schema({ name: String });
schema.statics = { async list() { return this.find(); } };
schema.method({ async touch() { return this.save(); } });
schema.methods.shown = function (key) { const all = {}; all[key] = this[key]; };
module.exports = mongoose.model('person', schema);
""",
        "models/Story.js": """const { Schema, model } = require('mongoose');
const Remark = require('./Remark');
const schema = new Schema({ teller: { type: Schema.Types.ObjectId, ref: 'person' }, notes: [{ by: {
    type: Schema.Types.ObjectId, ref: 'person' } }] });
schema.pre('remove', async function (next) { await this.model('remark').deleteMany({}); });
module.exports = model('story', schema);
""",
        "models/Remark.js": """const mongoose = require('mongoose');
const schema = new mongoose.Schema({ story: { type: mongoose.Types.ObjectId, ref: 'story' } });
schema.pre(/^find/, function () { this.populate('story'); });
module.exports = mongoose.models.remark || mongoose.model('remark', schema);
""",
        "work.js": """const mongoose = require('mongoose');
const Author = require('./models/Person');
const Story = require('./models/Story');
const Remark = mongoose.model('remark');
async function renamed() { return Author.findById(1); } // renamed => people
async function listed() { return Author.list(); } // listed => people
async function touched() { const a = await Author.findById(1); await a.touch(); } // touched => people*
async function made() { const s = new Story({}); await s.save(); } // made => stories*
async function inline() { await new Story({}).save(); } // inline => stories*
async function filled() { return Story.find().sort('a').populate('teller', 'name').lean(); } // filled => people stories
async function inner() { return Story.find().populate('notes.by'); } // inner => people stories
// later => people stories*
async function later() { const s = await Story.create({}); await Story.populate(s, { path: 'teller' }); }
async function removed() { const s = await Story.findById(1); await s.remove(); } // removed => remarks* stories*
async function hooked() { return Remark.findOne(); } // hooked => remarks stories
async function both() { // both => people* stories
  const [a, s] = await Promise.all([Author.findById(1), Story.findById(1)]);
  await a.save();
}
async function looped() { const all = await Story.find(); for (const s of all) await s.save(); } // looped => stories*
async function load() { return Story.findById(1); }
async function helped() { const s = await load(); s.a = 1; await s.save(); } // helped => stories*
async function signedIn(req) { req.story.a = 1; await req.story.save(); } // signedIn => stories*
""",
    })  # fmt: skip


def test_sequelize_and_prisma(check_comments):
    check_comments({
        "package.json": '{"dependencies": {"sequelize": "6"}}',
        "models/clip.js": "module.exports = (sequelize, Types) => sequelize.define('Clip', { title: Types.STRING });",
        "models/fan.js": """const { Model } = require('sequelize');
module.exports = (sequelize, DataTypes) => {
  class Fan extends Model { static associate(models) { this.hasMany(models.Clip, { as: 'uploads' });
      Fan.belongsToMany(models.Clip, { through: 'Stars', as: 'starred' }); } }
  Fan.init({ name: DataTypes.STRING }, { sequelize, tableName: 'fans' });
  return Fan;
};""",
        "models/vote.js": "module.exports = (sequelize, Types) => sequelize.define('vote', { a: Types.STRING });",
        "models/index.js": """const Sequelize = require('sequelize');
const db = {};
db.votes = require('./vote.js')(new Sequelize(), Sequelize);
module.exports = db;""",
        "work.js": """const db = require('./models');
const { Clip, Fan } = require('./models');
const Ballot = db.votes;
async function aliased() { return Ballot.findAll(); } // aliased => votes
async function direct() { return db.votes.destroy({}); } // direct => votes*
// included => Clips fans
async function included() { return Fan.findAll({ include: [{ model: Clip, as: 'uploads' }] }); }
async function named() { return Fan.findAll({ include: 'starred' }); } // named => Clips Stars fans
async function unrelated() { return Clip.findAll({ include: { model: Fan } }); } // unrelated => Clips fans
async function scoped() { return Fan.scope('a').findOne(); } // scoped => fans
async function built() { const c = Clip.build({}); await c.save(); } // built => Clips*
async function gone() { const c = await Clip.findByPk(1); await c.destroy(); } // gone => Clips*
""",
    })  # fmt: skip
    check_comments({
        "package.json": '{"dependencies": {"@prisma/client": "5"}}',
        "prisma/schema.prisma": """model Team {
  id Int @id
  members Member[]
  tags Tag[]
}
model Tag {
  id Int @id
  teams Team[]
}
model Member {
  id Int @id
  teamId Int
  team Team @relation(fields: [teamId], references: [id])
}
""",
        "db.ts": """import { PrismaClient } from '@prisma/client';
const client = new PrismaClient();
export default client;
""",
        "work.ts": """import db from './db';
const shape = { id: true, team: { select: { id: true } } };
// counted => Member Team
export function counted() { return db.team.findMany({ include: { _count: { select: { members: true } } } }); }
export function shaped() { return db.member.findMany({ select: shape }); } // shaped => Member Team
// filtered => Tag Team _TagToTeam
export function filtered() { return db.team.findMany({ where: { tags: { some: { id: 1 } } } }); }
// together => Member*
export function together() { return db.$transaction(async (tx) => { await tx.member.delete({ where: { id: 1 } }); }); }
// linked => Tag Team* _TagToTeam*
export function linked() { return db.team.update({ data: { tags: { connect: { id: 1 } } } }); }
export function raw() { return db.$queryRaw`SELECT * FROM "Member" WHERE id = ${1}`; } // raw => Member
""",
    })  # fmt: skip


def test_whatever_names_the_client_of_an_unread_library_has_a_gap(check_comments):
    check_comments({
        "db.ts": "import { drizzle } from 'drizzle-orm/mysql2';\nexport const db = drizzle();\n",
        "knex.js": "const connect = require('knex');\nmodule.exports = connect({});\n",
        "a.ts": "import { db } from './db';\nexport function one() { return db.select(); } // one => ?\n",
        "c.js": "const app = require('express')();\napp.get('/made', (req, res) => generated.all()); // GET /made => ?",
        "b.js": "const knex = require('./knex');\nfunction two() { return knex('links'); } // two => ?\n",
    })  # fmt: skip


def test_a_model_that_nest_injects(check_comments):
    check_comments({
        "package.json": '{"dependencies": {"@nestjs/mongoose": "10", "mongoose": "8"}}',
        "cats.ts": """import { InjectModel, Prop, Schema } from '@nestjs/mongoose';
import { Document, Model } from 'mongoose';
@Schema() export class Cat { @Prop() name: string; }
type CatDocument = Cat & Document;
export class Cats {
  constructor(@InjectModel(Cat.name) private model: Model<CatDocument>) {}
  all() { return this.model.find().exec(); } // Cats.all => cats
  add() { const made = new this.model({}); return made.save(); } // Cats.add => cats*
}
""",
    })  # fmt: skip


def test_nests_session_serializer_loads_the_user(check_comments):
    check_comments({
        "package.json": '{"dependencies": {"@nestjs/core": "10", "@nestjs/passport": "10"}}',
        "app.ts": """import { Controller, Get } from '@nestjs/common';
import { PassportSerializer } from '@nestjs/passport';
export class Sessions extends PassportSerializer {
  deserializeUser(id, done) { done(null, pool.query('SELECT * FROM users')); }
}
@Controller() export class Home {
  @Get('me') me() {} // GET /me => users
}
""",
    })  # fmt: skip
