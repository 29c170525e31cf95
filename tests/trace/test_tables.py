"""Each framework's reads and writes. A `?` stands for a gap."""

JPA = "package shop; import jakarta.persistence.*; import java.util.*;\n"


def test_spring_data_and_managed_entities(tables):
    traced = tables({
        "pom.xml": "<project><artifactId>spring-boot-shop</artifactId></project>",
        "shop/SalesOrder.java": JPA + """@Entity class SalesOrder { @Id Long id; String state; @ManyToOne Buyer buyer;
            @OneToMany(mappedBy = "order", cascade = CascadeType.REMOVE) List<Line> lines; @ManyToMany Set<Tag> tags;
            List<Line> getLines() { return lines; } Set<Tag> getTags() { return tags; }
            void cancel() { state = "x"; } }""",
        "shop/Line.java": JPA + "@Entity class Line { @ManyToOne(fetch = FetchType.LAZY) SalesOrder order; }",
        "shop/Buyer.java": JPA + '@Entity @Table(name = "WebBuyer") class Buyer { @Id Long id; }',
        "shop/Tag.java": JPA + "@Entity class Tag { @Id Long id; }",
        "shop/Orders.java": JPA + """import org.springframework.data.jpa.repository.*;
            interface Orders extends JpaRepository<SalesOrder, Long> { long countByState(String state);
              @Query("select count(o) from SalesOrder o join o.tags t") long tagged();
              @Modifying @Query(value = "update ledger set paid = 1", nativeQuery = true) void settle(); }""",
        "shop/Desk.java": JPA + """class Desk { Orders orders; EntityManager manager;
            void count() { orders.countByState("new"); }
            void show() { orders.findById(1L).get().getLines(); }
            void drop(SalesOrder order) { manager.remove(order); }
            void preview() { orders.getOne(1L).cancel(); }
            @Transactional void cancel() { SalesOrder order = orders.getOne(1L); order.cancel(); }
            @Transactional void draft() { SalesOrder order = new SalesOrder(); order.cancel(); }
            void label(SalesOrder order, Tag tag) { order.getTags().add(tag); }
            void local(List<SalesOrder> all, SalesOrder order) { all.add(order); all.remove(order); } }""",
    })  # fmt: skip
    assert traced("Desk.count") == "sales_order"
    assert traced("Desk.show") == "line sales_order web_buyer"
    assert traced("Desk.drop") == "line* sales_order* sales_order_tags*"
    assert traced("Desk.preview") == "sales_order web_buyer"
    assert traced("Desk.cancel") == "sales_order* web_buyer"
    assert traced("Desk.label") == "sales_order_tags* tag"
    assert traced("Orders.tagged") == "sales_order sales_order_tags tag"
    assert traced("Orders.settle") == "ledger*"
    assert traced("Desk.draft") == traced("Desk.local") == ""


def test_mybatis_in_xml_and_annotations(tables):
    traced = tables({
        "shop/Books.java": """package shop; import org.apache.ibatis.annotations.*;
            interface Books { Object find(); void move(); Object any();
              @Delete({"delete", "from loans"}) void clear(); }""",
        "mapper/Books.xml": """<?xml version="1.0"?>
            <!DOCTYPE mapper PUBLIC "-//mybatis.org//DTD Mapper 3.0//EN" "mybatis-3-mapper.dtd">
            <mapper namespace="shop.Books"><sql id="base">from `books` b</sql>
            <resultMap id="full" type="map"><collection property="notes" select="notes"/></resultMap>
            <select id="find" resultMap="full">select * <include refid="base"/>
              <if test="a">left join authors a on a.id = #{id}</if></select>
            <select id="notes">select * from notes</select>
            <insert id="move">insert into archive select * from books</insert>
            <select id="any">select * from ${table}</select></mapper>""",
    })  # fmt: skip
    assert [traced(name) for name in ("find", "move", "any", "clear")] == [
        "authors books notes", "archive* books", "?", "loans*"
    ]  # fmt: skip


def test_a_shared_base_mapper_gives_each_caller_its_own_table(tables):
    head = "package shop; import com.baomidou.mybatisplus.core.mapper.BaseMapper;\n"
    traced = tables({
        "shop/Base.java": head + """interface Base<T> extends BaseMapper<T> {
            default T first() { return selectOne(null); } default void put(T row) { first(); insert(row); } }""",
        "shop/BookItem.java": "package shop; class BookItem { Long id; }",
        "shop/Toy.java": "package shop; class Toy { Long id; }",
        "shop/BookMapper.java": """package shop; interface BookMapper extends Base<BookItem> {
            default long selectCount(Search search) { return selectCount(Wrappers.query(search)); } }""",
        "shop/ToyMapper.java": """package shop;
            interface ToyMapper extends Base<Toy> { default Toy top() { return first(); } }""",
        "shop/Till.java": """package shop; class Till { BookMapper books; ToyMapper toys;
            void sell(BookItem book) { books.put(book); toys.top(); } void wipe() { toys.deleteById(1); } }""",
    })  # fmt: skip
    assert [traced(name) for name in ("sell", "wipe", "Base.put")] == ["book_item* toy", "toy*", ""]
    assert traced("BookMapper.selectCount") == "book_item"


def test_sql_in_strings_constants_and_pieces(tables):
    traced = tables({
        "shop/Sql.java": 'package shop; class Sql { static final String ADD = "INSERT INTO " + "carts VALUES (?)"; }',
        "shop/Dao.java": """package shop; import org.springframework.jdbc.core.JdbcTemplate;
            class Dao { JdbcTemplate jdbc; Loader loader;
              void add() { jdbc.update(Sql.ADD, 1); }
              void list(boolean all) { StringBuilder sql = new StringBuilder("select c.a ");
                sql.append("from carts c ");
                if (all) sql.append("join items i on i.c = c.id"); jdbc.queryForList(sql.toString()); }
              void shard(int n) { jdbc.execute("DELETE FROM log_" + n + " WHERE 1 = 1"); }
              void stored() { jdbc.execute(loader.load()); }
              String hint() { return "Select a file from the list"; } }""",
    })  # fmt: skip
    assert [traced(name) for name in ("add", "list", "shard", "stored", "hint")] == [
        "carts*",
        "carts items",
        "?",
        "?",
        "",
    ]


def test_exposed(tables):
    traced = tables({"Shop.kt": """import org.jetbrains.exposed.sql.*
        object BooksTable : Table() { val id = integer("id") }
        object Loans : IntIdTable("lent") { val book = integer("book") }
        class Loan(id: EntityID<Int>) : IntEntity(id) { companion object : IntEntityClass<Loan>(Loans) }
        fun lend() { BooksTable.selectAll(); Loans.insert { it[book] = 1 } }
        fun joined() = (BooksTable innerJoin Loans).selectAll()
        fun open() = Loan.new { }"""})  # fmt: skip
    assert [traced(name) for name in ("lend", "joined", "open")] == ["Books lent*", "Books lent", "lent*"]


SQLALCHEMY = """
    from sqlalchemy import Column, ForeignKey, Table, select
    from sqlalchemy.orm import Session, relationship
    likes = Table("likes", Base.metadata)
    class Reader(Base):
        id = Column(primary_key=True)
        name = Column()
        books = relationship("BookCopy", secondary=likes)
    class BookCopy(Base):
        id = Column(primary_key=True)
"""


def test_sqlalchemy(tables):
    traced = tables({"db.py": SQLALCHEMY + """
    def rename(db: Session):
        reader = db.query(Reader).first()
        reader.name = "x"
    def like(db, reader: Reader):
        reader.books.append(db.scalars(select(BookCopy)).one())
    def unlike(db):
        db.execute(likes.delete())
    def add(session):
        session.add(BookCopy())
    def remember(seen: set, reader: Reader):
        seen.add(reader)
    """})  # fmt: skip
    assert [traced(name) for name in ("rename", "like", "unlike", "add", "remember")] == [
        "reader*", "book_copy likes*", "likes*", "book_copy*", ""
    ]  # fmt: skip


def test_a_generic_repository_serves_the_entity_of_each_receiver(tables):
    traced = tables({"db.py": SQLALCHEMY + """
    class Store[T]:
        def __init__(self, session: Session, model: type[T]):
            self.session, self.model = session, model
        def all(self):
            return self.session.scalars(select(self.model))
        def put(self):
            self.session.add(self.model())
    class Readers(Store[Reader]):
        def put(self):
            self.session.add(Reader())
    def fetch(session, model):
        return session.get(model, 1)
    def stock(books: Store[BookCopy], readers: Readers):
        books.put(), readers.all()
    def find(session):
        fetch(session, Reader)
    """})  # fmt: skip
    assert [traced(name) for name in ("stock", "find", "Store.all")] == ["book_copy* reader", "reader", ""]


def test_django_with_its_views(tables):
    traced = tables({
        "shop/models.py": """
            from django.conf import settings
            from django.db import models
            class Tag(models.Model):
                name = models.CharField()
            class Order(models.Model):
                buyer = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="orders")
                tags = models.ManyToManyField(Tag)
            class Line(models.Model):
                order = models.ForeignKey(Order, on_delete=models.CASCADE)
        """,
        "shop/urls.py": """
            from django.urls import path
            from rest_framework.generics import ListCreateAPIView
            from shop.models import Line, Order, Tag
            def mine(request):
                return request.user.orders.filter(tags__name="new")
            def edit(request):
                order = Order.objects.get(pk=1)
                if request.method == "POST":
                    order.delete()
            class Tags(ListCreateAPIView):
                queryset = Tag.objects.all()
                def perform_create(self, serializer):
                    Line.objects.count()
            urlpatterns = [path("edit", edit), path("tags", Tags.as_view())]
        """,
    })  # fmt: skip
    assert traced("mine") == "auth_user shop_order shop_order_tags shop_tag"
    assert traced("GET /edit") == "shop_order"
    assert traced("POST /edit") == "shop_line* shop_order* shop_order_tags*"
    assert (traced("GET /tags"), traced("POST /tags")) == ("shop_tag", "shop_line shop_tag*")


def test_a_loaded_models_method_is_followed_and_a_dropped_cache_is_not(tables):
    traced = tables({"shop/models.py": """
        from django.db import models
        from django.shortcuts import get_object_or_404
        class Note(models.Model):
            text = models.CharField()
        class Order(models.Model):
            def annotate_it(self):
                Note.objects.create()
    """, "shop/views.py": """
        from django.shortcuts import get_object_or_404
        from shop.models import Note, Order
        def remark():
            order = get_object_or_404(Order)
            order.annotate_it()
        @cache.memoize()
        def notes():
            return Note.objects.all()
        def forget():
            cache.delete_memoized(notes)
    """})  # fmt: skip
    assert (traced("remark"), traced("forget")) == ("shop_note* shop_order", "")


def test_typeorm_and_prisma(tables):
    traced = tables({
        "a/shop.ts": """import { Entity, ManyToOne, PrimaryColumn, Repository } from 'typeorm'
            @Entity() export class ShopUser { @PrimaryColumn() id: number }
            @Entity('posts') export class Post { @ManyToOne(() => ShopUser) author: ShopUser }
            export class Posts { constructor(private posts: Repository<Post>) {}
              list() { return this.posts.find({ relations: ['author'] }) }
              purge() { return this.posts.createQueryBuilder().delete().execute() }
              pick(all: Post[]) { return all.find(post => post) } }""",
        "prisma/a.prisma": 'model Book {\n tags Tag[]\n @@map("books")\n}\nmodel Tag {\n books Book[]\n}',
        "b/books.ts": "export const tag = () => prisma.book.update({ data: { tags: { connect: { id: 1 } } } })",
    })  # fmt: skip
    assert [traced(name) for name in ("list", "purge", "pick")] == ["posts shop_user", "posts*", ""]
    assert traced("books.ts") == "Tag _BookToTag* books*"


def test_sequelize_and_mongoose_in_handlers_that_are_lambdas(tables):
    traced = tables({
        "package.json": '{"dependencies": {"express": "4", "sequelize": "6", "mongoose": "8"}}',
        "models.js": """const { DataTypes } = require('sequelize')
            const Person = sequelize.define('Person', { name: DataTypes.TEXT })
            const Club = sequelize.define('Club', { name: DataTypes.TEXT })
            Person.belongsToMany(Club, { through: 'Members' })""",
        "story.js": """const mongoose = require('mongoose')
            module.exports = mongoose.model('Story', new mongoose.Schema({ text: String }))""",
        "app.js": """const app = require('express')(), db = require('./models'), Story = require('./story')
            async function authenticate(req, res, next) {
              if (!await db.Club.count()) return res.sendStatus(401); next() }
            app.post('/join', async (req, res) => {
              const found = await db.Person.findByPk(1)
              await found.addClub(2)
            })
            app.post('/stories', authenticate, async (req, res) => {
              await new Story(req.body).save()
            })""",
    })  # fmt: skip
    assert (traced("POST /join"), traced("POST /stories")) == ("Members* People", "Clubs stories*")


def test_kysely_with_its_plugin_and_subqueries(tables):
    traced = tables({"db.ts": """import { CamelCasePlugin, Kysely } from 'kysely'
        const db = new Kysely({ plugins: [new CamelCasePlugin()] })
        export function move() {
          db.with('old', q => q.selectFrom('pageHistory as h'))
            .insertInto('pages').selectFrom('old') }"""})  # fmt: skip
    assert traced("move") == "page_history pages*"


def test_gorm_and_a_library_that_is_not_read(tables):
    traced = tables({
        "go.mod": "module shop",
        "store.go": """package shop
            import ("gorm.io/gorm"; "go.mongodb.org/mongo-driver/mongo")
            type Category struct { gorm.Model; Items []Item }
            type Item struct { gorm.Model; CategoryID uint }
            type Store struct { db *gorm.DB }
            func save(db *gorm.DB, row any) { db.Save(row) }
            func (s *Store) List() { var found []Category; s.db.Preload("Items").Find(&found) }
            func (s *Store) Total() { var rows []Category; s.db.Model(&Item{}).Scan(&rows) }
            func (s *Store) Add() { save(s.db, &Item{}) }
            func (s *Store) Trim() { s.db.Table("events").Where("a").Delete(nil) }
            func Built() { mongo.Connect(nil) }""",
    })  # fmt: skip
    assert [traced(name) for name in ("List", "Total", "Add", "Trim", "Built")] == [
        "categories items", "items", "items*", "events*", "?"
    ]  # fmt: skip


def test_a_gorm_model_with_only_its_base_tagged_and_a_prefix_from_settings(tables):
    traced = tables(
        {
            "go.mod": "module blog\nrequire github.com/jinzhu/gorm v1.9.0",
            "conf/app.ini": "[database]\nTablePrefix = site_\n",
            "store.go": """package blog
                import "github.com/jinzhu/gorm"
                type Stamped struct { ID int `gorm:"primary_key"`; CreatedOn int }
                type Label struct { Stamped; Text string }
                type Shown struct { Label; Count int }
                var db *gorm.DB
                func On(p string) { gorm.DefaultTableNameHandler = func(d *gorm.DB, n string) string { return p + n } }
                func Add() { db.Create(&Label{}) }
            """,
        }
    )
    assert traced("Add") == "site_labels*"


def test_sqlalchemy_models_saved_by_a_mixin_and_a_query_that_grows(tables):
    traced = tables(
        {
            "models.py": """
                from flask_sqlalchemy import SQLAlchemy
                db = SQLAlchemy(model_class=Saving)
                class Writer(db.Model):
                    id = db.Column(db.Integer, primary_key=True)
                class Story(db.Model):
                    id = db.Column(db.Integer, primary_key=True)
                def add(): Story().save()
                def search():
                    found = Story.query
                    found = found.join(Writer)
                    return found.all()
            """
        }
    )
    assert (traced("add"), traced("search")) == ("story*", "story writer")


def test_room_is_read(tables):
    traced = tables(
        {
            "Notes.kt": """
                import androidx.room.*
                @Entity(tableName = "notes") data class Note(@PrimaryKey val id: Int)
                @Dao interface Notes {
                    @Upsert suspend fun keep(notes: List<Note>)
                    @Query("SELECT * FROM notes") fun every(): List<Note>
                    @RawQuery fun any(query: Any): List<Note>
                }
            """
        }
    )
    assert [traced(name) for name in ("keep", "every", "any")] == ["notes*", "notes", "?"]


def test_a_query_of_bun_is_a_gap_also_in_a_file_that_does_not_import_it(tables):
    traced = tables(
        {
            "go.mod": "module shop\nrequire github.com/uptrace/bun v1.2.0",
            "store.go": 'package shop\nimport "github.com/uptrace/bun"\ntype Store struct { db *bun.DB }',
            "orders.go": "package shop\nfunc (s *Store) Add(order any) { s.db.NewInsert().Model(order) }",
        }
    )
    assert traced("Add") == "?"


def test_spring_data_implements_the_plain_interface_that_a_repository_extends(tables):
    traced = tables({
        "pom.xml": "<project><artifactId>spring-boot-shop</artifactId></project>",
        "shop/Pen.java": JPA + "@Entity class Pen { @Id Long id; }",
        "shop/Pens.java": "package shop; interface Pens { void deleteById(Long id); long count(); }",
        "shop/Inks.java": "package shop; interface Inks { void deleteById(Long id); }",
        "shop/StoredPens.java": """package shop; import org.springframework.data.repository.Repository;
            interface StoredPens extends Repository<Pen, Long>, Pens {}""",
        "shop/Desk.java": """package shop; class Desk { Pens pens; Inks inks;
            void drop() { pens.deleteById(1L); }
            void count() { pens.count(); } void spill() { inks.deleteById(1L); } }""",
    })  # fmt: skip
    assert [traced(f"Desk.{name}") for name in ("drop", "count", "spill")] == ["pen*", "pen", ""]


def test_a_relationship_may_have_the_name_of_its_join_table(tables):
    source = (
        SQLALCHEMY.replace("books = ", "likes = ") + "    def like(reader: Reader, book): reader.likes.append(book)\n"
    )
    found = tables({"db.py": source})("like").split()
    assert "likes*" in found
    assert not any(name.startswith("BookCopy") for name in found)
