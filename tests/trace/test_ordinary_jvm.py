"""The ways in which everyday Java and Kotlin applications reach their tables."""


def test_exposed_entities_load_and_change_their_rows(check_comments):
    check_comments({
        "db/Tables.kt": """package db
import org.jetbrains.exposed.dao.*
import org.jetbrains.exposed.dao.id.*
import org.jetbrains.exposed.sql.*
abstract class Stamped(name: String) : IntIdTable(name)
abstract class StampedClass<E : IntEntity>(table: Stamped) : IntEntityClass<E>(table)
object Shelves : Stamped("shelf") { val label = text("label") }
object Books : IntIdTable("book") {
    val title = text("title")
    val shelf = reference("shelf", Shelves)
}
object Topics : IntIdTable("topic") { val name = text("name") }
object BookTopics : Table("book_topic") {
    val book = reference("book", Books)
    val topic = reference("topic", Topics)
}
class Shelf(id: EntityID<Int>) : IntEntity(id) {
    companion object : StampedClass<Shelf>(Shelves)
    var label by Shelves.label
    val books by Book referrersOn Books.shelf
}
class Topic(id: EntityID<Int>) : IntEntity(id) {
    companion object : IntEntityClass<Topic>(Topics)
}
class Book(id: EntityID<Int>) : IntEntity(id) {
    companion object : IntEntityClass<Book>(Books)
    var title by Books.title
    var shelf by Shelf referencedOn Books.shelf
    var topics by Topic via BookTopics
}
""",
        "app/Library.kt": """package app
import db.*
class Library {
    fun one(id: Int) = Book.findById(id) ?: throw Error() // Library.one => book
    fun every() = Book.all().toList() // Library.every => book
    fun indexed(id: Int) = Book[id] // Library.indexed => book
    fun shelves() = Shelf.all() // Library.shelves => shelf
    fun rename(id: Int) { // Library.rename => book*
        val book = Book.findById(id) ?: throw Error()
        book.title = "a"
    }
    fun renameFound(id: Int) { // Library.renameFound => book*
        val book = one(id)
        book.apply { title = "a" }
    }
    // Library.renameIt => book*
    fun renameIt(id: Int) { Book.find { Books.id eq id }.firstOrNull()?.let { it.title = "a" } }
    fun drop(id: Int) { Book.findById(id)?.let { it.delete() } } // Library.drop => book*
    fun dropFound(id: Int) { one(id).delete() } // Library.dropFound => book*
    fun dropAll() { Book.all().forEach { book -> book.delete() } } // Library.dropAll => book*
    fun label(id: Int) = one(id).shelf.label // Library.label => book shelf
    fun held(shelf: Shelf) = shelf.books.toList() // Library.held => book
    fun about(book: Book) = book.topics.toList() // Library.about => book_topic topic
    fun tag(book: Book, all: List<Topic>) { book.topics = SizedCollection(all) } // Library.tag => book_topic*
}
""",
        "app/Front.kt": """package app
import db.*
interface Stock { fun count(): Long }
class StoredStock : Stock { override fun count() = Book.count() }
class Front(stock: Stock) : Stock by stock
fun shown(front: Front) = front.count() // shown => book
""",
        "app/Queries.kt": """package app
import db.*
import org.jetbrains.exposed.sql.*
class Rows<T : Table>(val table: T) { fun clear() = table.deleteAll() }
class Queries {
    fun joined() = (Books innerJoin Shelves).selectAll() // Queries.joined => book shelf
    fun three() = (Books leftJoin BookTopics leftJoin Topics).selectAll() // Queries.three => book book_topic topic
    // Queries.chained => book book_topic topic
    fun chained() = Books.innerJoin(BookTopics).innerJoin(Topics).select(Books.id)
    fun keyed() = Books.select { Books.shelf eq 1 } // Queries.keyed => book
    fun gone(id: Int) = Books.deleteWhere { Books.id eq id } // Queries.gone => book*
    fun within() = with(Books) { insert { it[title] = "a" } } // Queries.within => book*
    fun batch(all: List<String>) = Topics.batchInsert(all) { } // Queries.batch => topic*
    fun drop(all: Rows<Topics>) = all.clear() // Queries.drop => topic*
    private val base = Books.leftJoin(Shelves)
    fun kept() = base.selectAll() // Queries.kept => book shelf
}
""",
    })  # fmt: skip


def test_a_generic_service_works_on_the_table_of_its_heir(check_comments):
    head = "package a;\nimport com.baomidou.mybatisplus.core.mapper.BaseMapper;\n"
    plus = """package a;
import com.baomidou.mybatisplus.extension.service.*;
import com.baomidou.mybatisplus.extension.service.impl.*;
"""
    entity = (
        'package a;\nimport com.baomidou.mybatisplus.annotation.*;\n@TableName("{}") public class {} {{ Long id; }}'
    )
    check_comments({
        "a/Dict.java": entity.format("dict", "Dict"),
        "a/Role.java": entity.format("role", "Role"),
        "a/DictDao.java": head + "public interface DictDao extends BaseMapper<Dict> {}",
        "a/RoleMapper.java": head + "public interface RoleMapper extends BaseMapper<Role> {}",
        "a/Base.java": "package a;\npublic interface Base<T> { void insert(T row); void drop(Long id); }",
        "a/BaseImpl.java": head + """public abstract class BaseImpl<M extends BaseMapper<T>, T> implements Base<T> {
    protected M dao;
    public void insert(T row) { dao.insert(row); }
    public void drop(Long id) { dao.deleteById(id); }
}""",
        "a/Dicts.java": "package a;\npublic interface Dicts extends Base<Dict> { void add(); }",
        "a/DictsImpl.java": """package a;
public class DictsImpl extends BaseImpl<DictDao, Dict> implements Dicts { public void add() { insert(new Dict());
    } }""",
        "a/Roles.java": plus + "public interface Roles extends IService<Role> { void clearCache(); }",
        "a/RolesImpl.java": plus + """public class RolesImpl extends ServiceImpl<RoleMapper, Role> implements Roles {
    public void clearCache() {}
    public void a() { this.list(); } // RolesImpl.a => role
    public void b() { baseMapper.deleteById(1); } // RolesImpl.b => role*
    public void c() { lambdaUpdate().set(Role::getId, 1).update(); } // RolesImpl.c => role*
    public void d() { getBaseMapper().selectList(null); } // RolesImpl.d => role
    public void e() { super.saveOrUpdate(new Role()); } // RolesImpl.e => role*
    public void f() { query().eq("a", 1).one(); } // RolesImpl.f => role
    public void g(java.util.List<Role> all) { all.forEach(this::save); } // RolesImpl.g => role*
}""",
        "a/Web.java": """package a;
public class Web extends Parent {
    Dicts dicts;
    void add() { dicts.add(); } // Web.add => dict*
    void drop() { dicts.drop(1L); } // Web.drop => dict*
    void page() { roles.page(null, null); } // Web.page => role
    void fresh() { roles.clearCache(); } // Web.fresh =>
    void gone() { roles.removeByIds(null); } // Web.gone => role*
    void each(java.util.List<Role> all) { all.forEach(roles::updateById); } // Web.each => role*
}""",
        "a/Parent.java": "package a;\npublic class Parent { Roles roles; }",
    })  # fmt: skip


def test_spring_data_and_jdbc(check_comments):
    jpa = "package a;\nimport jakarta.persistence.*;\nimport java.util.*;\n"
    data = jpa + "import org.springframework.data.jpa.repository.*;\n"
    check_comments({
        "a/Poll.java": jpa + """@Entity @Table(name = "polls") public class Poll {
    @Id Long id; String title;
    @OneToMany(mappedBy = "poll") @Fetch(FetchMode.SELECT) List<Vote> votes;
    public void setTitle(String title) { this.title = title; }
}""",
        "a/Vote.java": jpa + """@Entity @Table(name = "votes") public class Vote {
    @Id Long id; @ManyToOne(fetch = FetchType.LAZY) Poll poll;
}""",
        "a/Tally.java": "package a;\npublic class Tally { long count; }",
        "a/Votes.java": data + """public interface Votes extends JpaRepository<Vote, Long> {
    @Query("SELECT NEW a.Tally(count(v.id)) FROM Vote v") List<Tally> tally();
    @Query("from Vote v where v.poll.title = ?1") List<Vote> titled(String title);
    @Query(value = "select count(*) from votes", nativeQuery = true) long total();
    @Query("FROM Vote") List<Vote> bare();
}""",
        "a/Work.java": jpa + """import org.springframework.jdbc.core.*;
import org.springframework.jdbc.core.simple.*;
public class Work {
    static final String TABLE = "audit";
    static final String ADD = "INSERT INTO " + TABLE + " (a) VALUES (?)";
    Votes votes; JdbcTemplate jdbc; EntityManager em; JdbcClient client;
    SimpleJdbcInsert insert;
    Work() { insert = new SimpleJdbcInsert(jdbc).withTableName("owners"); }
    void tally() { votes.tally(); } // Work.tally => votes
    void titled() { votes.titled(""); } // Work.titled => polls votes
    void bare() { votes.bare(); } // Work.bare => votes
    void each(List<Vote> all) { all.forEach(votes::delete); } // Work.each => votes*
    void found(Long id) { votes.findById(id).ifPresent(votes::delete); } // Work.found => votes*
    void add() { jdbc.update(c -> c.prepareStatement(ADD)); } // Work.add => audit*
    void simple() { insert.executeAndReturnKey(null); } // Work.simple => owners*
    void built() { // Work.built => audit votes
        StringBuilder sql = new StringBuilder("SELECT a ");
        sql.append("FROM audit a ").append(" JOIN votes v ON v.id = a.id");
        jdbc.queryForList(sql.toString());
    }
    void hql() { em.createQuery("from Poll", Poll.class).getResultList(); } // Work.hql => polls
    void block() { client.sql(\"\"\"
        update audit
        set a = 1\"\"\").update(); } // Work.block => audit*
}""",
    })  # fmt: skip
