"""What ordinary Java and Kotlin programs do with their persistence libraries."""

import pytest

JPA = "package zoo; import jakarta.persistence.*; import java.util.*;\n"
DATA = JPA + "import org.springframework.data.jpa.repository.*; import org.springframework.data.jpa.domain.*;\n"
WEB = JPA + "import org.springframework.web.bind.annotation.*; import org.springframework.http.*;\n"
ZOO = {
    "pom.xml": "<project><parent><artifactId>spring-boot-starter-parent</artifactId></parent></project>",
    "zoo/Animal.java": JPA + """@Entity @NamedQuery(name = "Animal.hungry", query = "select m from Meal m")
        public class Animal { @Id Long id; String name;
          @ManyToOne(fetch = FetchType.LAZY) Pen pen;
          @OneToMany(mappedBy = "animal") List<Meal> meals;
          @ManyToMany @com.fasterxml.jackson.annotation.JsonIgnore Set<Keeper> keepers;
          public List<Meal> getMeals() { return meals; }
          public Set<Keeper> getKeepers() { return keepers; }
          public void setName(String name) { this.name = name; }
          public void assign(Keeper keeper) { keepers.add(keeper); }
          public void rename(String name) { this.name = name; }
          public int appetite() { return meals.size(); } }""",
    "zoo/Pen.java": JPA + """@Entity public class Pen { @Id Long id;
          @ElementCollection(fetch = FetchType.EAGER) @CollectionTable(name = "signs") List<String> signs; }""",
    "zoo/Meal.java": JPA + """@Entity public class Meal { @Id Long id;
          @ManyToOne(fetch = FetchType.LAZY) @com.fasterxml.jackson.annotation.JsonBackReference Animal animal; }""",
    "zoo/Keeper.java": JPA + "@Entity public class Keeper { @Id Long id; }",

      "zoo/Animals.java": DATA + """interface Animals extends JpaRepository<Animal, Long>,
          JpaSpecificationExecutor<Animal> {
          List<Animal> findByKeepersId(Long id); }""",
    "zoo/Pens.java": DATA + "interface Pens extends JpaRepository<Pen, Long> {}",
    "zoo/Keepers.java": DATA + "interface Keepers extends JpaRepository<Keeper, Long> {}",
}  # fmt: skip


def test_jpa(check_comments):
    check_comments(ZOO | {
        "zoo/Card.java": JPA + "class Card { String name; List<Meal> meals; }",
        "zoo/Care.java": JPA + """import org.springframework.transaction.annotation.Transactional;
          import org.modelmapper.ModelMapper; import jakarta.persistence.criteria.*;
          import com.querydsl.jpa.impl.JPAQueryFactory;
          class Care { Animals animals; Pens pens; Keepers keepers; EntityManager em; ModelMapper mapper;
            JPAQueryFactory queries;
            void signs() { pens.findAll(); } // Care.signs => pen signs
            void build(Pen pen) { pens.save(pen); } // Care.build => pen* signs*
            void kept() { animals.findByKeepersId(1L); } // Care.kept => animal animal_keepers keeper
            void each(List<Long> ids) { ids.forEach(keepers::deleteById); } // Care.each => keeper*
            int eaten() { return animals.findById(1L).get().appetite(); } // Care.eaten => animal meal
            void streamed() { animals.findAll().stream().map(Animal::getMeals); } // Care.streamed => animal meal
            // Care.assign => animal animal_keepers* keeper
            @Transactional void assign(Keeper keeper) { animals.findById(1L).get().assign(keeper); }
            // Care.rename => animal*
            @Transactional void rename() { animals.findById(1L).ifPresent(animal -> animal.rename("a")); }
            // Care.renameLater => animal*
            @Transactional void renameLater() { change(animals.findById(1L).get()); }
            private void change(Animal animal) { animal.setName("a"); }
            void saveName() { Animal one = animals.findById(1L).get(); one.setName("a"); animals.save(one); }
            // Care.saveName => animal*
            void saveKeeper(Keeper keeper) { // Care.saveKeeper => animal* animal_keepers* keeper
              Animal one = animals.findById(1L).get(); one.getKeepers().add(keeper); animals.save(one); }
            Card card() { return mapper.map(animals.findById(1L).get(), Card.class); } // Care.card => animal meal
            void specified() { // Care.specified => animal meal
              animals.findAll((root, query, builder) -> builder.equal(root.join("meals").get("id"), 1)); }
            void criteria() { // Care.criteria => keeper
              CriteriaQuery<Keeper> query = em.getCriteriaBuilder().createQuery(Keeper.class);
              query.from(Keeper.class); em.createQuery(query).getResultList(); }
            void named() { em.createNamedQuery("Animal.hungry").getResultList(); } // Care.named => ?
            void computed(StringBuilder text) { em.createQuery(text.toString()); } // Care.computed => ?
            void dsl() { queries.selectFrom(QKeeper.keeper).fetch(); } // Care.dsl => keeper
            void dslDelete() { queries.delete(QKeeper.keeper).execute(); } // Care.dslDelete => keeper*
          }""",
        "zoo/Pages.java": WEB + """@RestController class Pages { Animals animals;
            // GET /animals => animal meal pen signs
            @GetMapping("/animals") ResponseEntity<List<Animal>> all() { return ResponseEntity.ok(animals.findAll()); }
          }""",
    })  # fmt: skip


def test_what_spring_runs_around_a_handler(check_comments):
    check_comments(ZOO | {
        "zoo/Logged.java": "package zoo; @interface Logged {}",
        "zoo/Log.java": """package zoo; import org.aspectj.lang.annotation.*;
          @Aspect class Log { Pens pens;
            @Pointcut("@annotation(zoo.Logged)") void marked() {}
            @Around("marked()") void around() { pens.deleteAll(); } }""",
        "zoo/Tokens.java": """package zoo; import org.springframework.web.filter.OncePerRequestFilter;
          class Tokens extends OncePerRequestFilter { Keepers keepers;
            protected void doFilterInternal(Object request, Object response, FilterChain chain) { keepers.count();
              } }""",
        "zoo/Counter.java": """package zoo; import org.springframework.web.servlet.HandlerInterceptor;
          class Counter implements HandlerInterceptor { Animals animals;
            public boolean preHandle(Object request, Object response, Object handler) { animals.count(); return true;
              } }""",
        "zoo/Setup.java": """package zoo; import org.springframework.web.servlet.config.annotation.*;
          class Setup implements WebMvcConfigurer { public void addInterceptors(InterceptorRegistry registry) {
            registry.addInterceptor(new Counter()).addPathPatterns("/counted/**"); } }""",
        "zoo/Pages.java": WEB + """@RestController class Pages {
            @GetMapping("/plain") void plain() {} // GET /plain => keeper
            @GetMapping("/counted/a") void counted() {} // GET /counted/a => animal keeper
            @Logged @GetMapping("/logged") void logged() {} // GET /logged => keeper pen* signs*
          }""",
    })  # fmt: skip


def test_mybatis_plus_and_jdbc(check_comments):
    plus = "package zoo; import com.baomidou.mybatisplus.annotation.*; import com.baomidou.mybatisplus.core.mapper.*;\n"
    check_comments({
        "zoo/Pen.java": plus + '@TableName("pens") class Pen { Long id; }',
        "zoo/PenMapper.java": plus + """import org.apache.ibatis.annotations.*;
          interface PenMapper extends BaseMapper<Pen> {
            @SelectProvider(type = PenSql.class, method = "wide") Pen wide(); // PenMapper.wide => ?
            @Select("select * from meals") @Results(@Result(property = "a", one = @One(select = "keeper")))
            Pen nested(); // PenMapper.nested => keepers meals
            @Select("select * from keepers") Pen keeper(); }""",
        "zoo/PenService.java": """package zoo; import com.baomidou.mybatisplus.extension.service.IService;
          interface PenService extends IService<Pen> {}""",
        "zoo/PenServiceImpl.java": """package zoo; import com.baomidou.mybatisplus.extension.service.impl.ServiceImpl;
          class PenServiceImpl extends ServiceImpl<PenMapper, Pen> implements PenService {
            void own() { baseMapper.deleteById(1); } // PenServiceImpl.own => pens*
            void got() { this.getBaseMapper().selectById(1); } // PenServiceImpl.got => pens
            void bare() { lambdaUpdate().set(Pen::getId, 1).update(); } // PenServiceImpl.bare => pens*
          }""",
        "zoo/LostMapper.java": """package zoo; import org.apache.ibatis.annotations.Mapper;
          @Mapper interface LostMapper { Pen find(); } // LostMapper.find => ?""",
        "zoo/Care.java": """package zoo; import org.springframework.jdbc.core.*;
          import org.springframework.jdbc.core.simple.*;
          import org.apache.ibatis.jdbc.SQL; import org.jooq.DSLContext;
          class Care { PenService pens; JdbcTemplate jdbc; JdbcClient client; DSLContext jooq;
            void page() { pens.page(null); } // Care.page => pens
            void insert() { new SimpleJdbcInsert(jdbc).withTableName("meals").execute(null); } // Care.insert => meals*
            void fluent() { client.sql("delete from meals").update(); } // Care.fluent => meals*
            void computed(Object text) { jdbc.update(text.toString()); } // Care.computed => ?
            void stored() { jdbc.execute("call feed_all()"); } // Care.stored => ?
            void built() { new SQL().SELECT("*").FROM("meals m").JOIN("pens p on 1 = 1"); } // Care.built => meals pens
            void unread() { jooq.selectFrom(Tables.PENS).fetch(); } // Care.unread => ?
          }""",
    })  # fmt: skip


def test_exposed_entities(check_comments):
    check_comments({
        "Zoo.kt": """import org.jetbrains.exposed.dao.*
import org.jetbrains.exposed.dao.id.*
import org.jetbrains.exposed.sql.*
object Pens : IntIdTable("pens") { val name = varchar("name", 9) }
object Animals : IntIdTable("animals") { val pen = reference("pen", Pens) }
class Pen(id: EntityID<Int>) : IntEntity(id) {
  companion object : IntEntityClass<Pen>(Pens)
  var name by Pens.name
}
fun joined() { (Pens innerJoin Animals).selectAll() } // joined => animals pens
fun made() { Pen.new { name = "a" } } // made => pens*
fun dropped() { Pen.findById(1)?.delete() } // dropped => pens*
fun renamed() { val pen = Pen.findById(1)!!; pen.name = "b" } // renamed => pens*
""",
    })  # fmt: skip


def test_mappings_in_xml_are_a_gap(check_comments):
    check_comments({
        "zoo/Pen.hbm.xml": '<hibernate-mapping><class name="zoo.Pen"/></hibernate-mapping>',
        "zoo/Pen.java": "package zoo; class Pen {}",
        "zoo/Care.java": """package zoo; import org.hibernate.Session;
          class Care { Session session; void load() { session.get(Pen.class, 1); } } // Care.load => ?""",
    })  # fmt: skip


def test_a_join_table_stands_where_it_is_declared(scan):
    care = "package zoo; class Care { Animals animals; void kept() { animals.findByKeepersId(1L); } }"
    table = scan(ZOO | {"zoo/Care.java": care}).graph.node("table:animal_keepers")
    assert (table.file, table.line) == ("zoo/Animal.java", 6)


def test_the_build_says_which_modules_share_names_and_settings(scan):
    def module(name, uses=""):
        used = uses and f"<dependency><groupId>z</groupId><artifactId>{uses}</artifactId></dependency>"
        text = (
            f"<project><groupId>z</groupId><artifactId>{name}</artifactId><dependencies>{used}</dependencies></project>"
        )
        return {f"{name}/pom.xml": text}

    plus = "import com.baomidou.mybatisplus.annotation.TableName; @TableName class "
    graph = scan(module("base") | module("zoo", "base") | module("farm") | {
        "base/src/main/java/Pen.java": plus + "Pen { Long id; }",
        "zoo/src/main/java/Lion.java": plus + "Lion { Long id; Long penId; }",
        "zoo/src/main/resources/application.yml": "table-prefix: z_",
        "farm/src/main/java/Cow.java": plus + "Cow { Long id; Long penId; }",
    }).graph  # fmt: skip
    assert sorted(node.name for node in graph.nodes("table")) == ["cow", "z_lion", "z_pen"]
    assert [graph.node(edge.source).name for edge in graph.edges("relates")] == ["Lion"]


def test_foreign_keys_in_a_file_of_sql_relate_entities(scan):
    plus = "import com.baomidou.mybatisplus.annotation.TableName; @TableName class "
    graph = scan({
        "Pen.java": plus + "Pen { Long id; Long head; }",
        "Lion.java": plus + "Lion { Long id; Long home; Long oldHome; }",
        "schema.sql": """CREATE TABLE `lion` (id int,
              home int(11) NOT NULL REFERENCES pen (id) -- , old_home int REFERENCES pen
            );
            ALTER TABLE public.pen ADD CONSTRAINT a FOREIGN KEY (`head`) REFERENCES `lion` (`id`);""",
    }).graph  # fmt: skip
    found = [(graph.node(edge.source).name, *edge[3:]) for edge in graph.edges("relates")]
    assert found == [("Lion", "schema.sql", 2, "resolved"), ("Pen", "schema.sql", 4, "resolved")]


@pytest.mark.parametrize("staff", [
    "implements UserDetailsService { public Object loadUserByUsername(String name) { return keepers.findAll(); }",
    "{ @Bean UserDetailsService users() { return name -> keepers.findAll(); }",
])  # fmt: skip
def test_a_filter_loads_the_user_through_springs_interface(check_comments, staff):
    details = "package zoo; import org.springframework.security.core.userdetails.UserDetailsService;\n"
    check_comments(ZOO | {
        "zoo/Staff.java": f"{details} class Staff {staff} Keepers keepers; }}",
        "zoo/Tokens.java": details + """import org.springframework.web.filter.OncePerRequestFilter;
          class Tokens extends OncePerRequestFilter { UserDetailsService users;
            protected void doFilterInternal(Object request) { users.loadUserByUsername("a"); } }""",
        "zoo/Pages.java": WEB + """@RestController class Pages {
            @GetMapping("/plain") void plain() {} } // GET /plain => keeper""",
    })  # fmt: skip


def test_listeners_are_followed_and_an_aspect_on_a_pattern_is_a_gap(check_comments):
    check_comments(ZOO | {
        "zoo/Notes.java": JPA + """class Notes { Pens pens;
            @PostRemove void gone(Keeper keeper) { pens.count(); } }""",
        "zoo/Log.java": """package zoo; import org.aspectj.lang.annotation.*;
          @Aspect class Log { Pens pens; @Around("execution(* zoo..*(..))") void around() { pens.deleteAll(); } }""",
        "zoo/Pages.java": WEB + """@RestController class Pages { Keepers keepers;
            @DeleteMapping("/keeper") void fire() { keepers.deleteById(1L); } } // DELETE /keeper => keeper* pen ?""",
    })  # fmt: skip


def test_a_service_runs_only_its_own_copy_of_an_aspect(scan):
    files = {}
    for name in ("zoo", "farm"):
        files[f"{name}/pom.xml"] = f"<project><artifactId>{name}</artifactId></project>"
        files[f"{name}/src/main/java/Logged.java"] = f"package {name}; @interface Logged {{}}"
        files[f"{name}/src/main/java/Care.java"] = f"package {name}; class Care {{ @Logged void feed() {{}} }}"
        files[f"{name}/src/main/java/Log.java"] = f"""package {name}; import org.aspectj.lang.annotation.*;
            @Aspect class Log {{ @Around("@annotation(Logged)") void around() {{}} }}"""
    advised = [edge for edge in scan(files).graph.edges("calls") if edge.target.endswith("around")]
    assert sorted((edge.file[:3], edge.target[9:12]) for edge in advised) == [("far", "far"), ("zoo", "zoo")]


def test_thymeleaf_is_read_and_other_engines_are_gaps(check_comments):
    check_comments(ZOO | {
        "templates/herd.html": '<p th:each="beast : ${found}" th:text="${beast.meals.size()}"></p>',
        "views/old.jsp": "",
        "zoo/Pages.java": WEB + """@Controller class Pages { Animals animals;
            // GET /herd => animal meal
            @GetMapping("/herd") String herd(Model model) {
              model.addAttribute("found", animals.findAll()); return "herd"; }
            @GetMapping("/old") String old() { return "old"; } } // GET /old => ?""",
    })  # fmt: skip
