"""Tables that a framework touches with no call in the handler's own code."""

JPA = "package zoo; import jakarta.persistence.*; import java.util.*;\n"
KEEPERS = JPA + """import org.springframework.data.jpa.repository.*;
    interface Keepers extends JpaRepository<Keeper, Long> {}"""  # fmt: skip


def test_mapstruct_sources_and_expressions(tables):
    traced = tables({
        "zoo/Animal.java": JPA + """@Entity class Animal { @Id Long id;
            @ManyToOne(fetch = FetchType.LAZY) Pen pen; @OneToMany(mappedBy = "animal") List<Meal> meals; }""",
        "zoo/Pen.java": JPA + "@Entity class Pen { @Id Long id; String name; }",
        "zoo/Meal.java": JPA + "@Entity class Meal { @ManyToOne(fetch = FetchType.LAZY) Animal animal; }",
        "zoo/Keeper.java": JPA + "@Entity class Keeper { @Id Long id; }",
        "zoo/Keepers.java": KEEPERS,
        "zoo/Signs.java": """package zoo; import org.mapstruct.*;
            @Mapper abstract class Signs { Keepers keepers;
              @Mapping(target = "place", source = "pen.name") abstract Sign named(Animal animal);
              @Mapping(target = "place", source = "animal.pen.id") abstract Sign keyed(Animal animal);
              @Mapping(target = "fed", expression = "java(animal.getMeals().size())") abstract Sign fed(Animal animal);
              @Mapping(target = "staff", expression = "java(staff())") abstract Sign staffed(Animal animal);
              @Mapping(target = "staff", qualifiedByName = "all") abstract Sign qualified(Animal animal);
              @Named("all") long staff() { return keepers.count(); } }""",
    })  # fmt: skip
    names = ("named", "keyed", "fed", "staffed", "qualified")
    assert [traced(f"Signs.{name}") for name in names] == ["Pen", "", "Meal", "Keeper", "Keeper"]


def test_spring_security_loads_the_user_at_login(tables):
    traced = tables({
        "zoo/Keeper.java": JPA + "@Entity class Keeper { @Id Long id; }",
        "zoo/Keepers.java": KEEPERS,
        "zoo/Staff.java": """package zoo; import org.springframework.security.core.userdetails.UserDetailsService;
            class Staff implements UserDetailsService { Keepers keepers;
              public Object loadUserByUsername(String name) { return keepers.findAll(); } }""",
        "zoo/Gate.java": """package zoo; import org.springframework.security.authentication.AuthenticationManager;
            class Gate { AuthenticationManager manager; void enter() { manager.authenticate(null); } }""",
    })  # fmt: skip
    assert traced("Gate.enter") == "Keeper"


def test_gorm_preloads_and_saved_associations(tables):
    traced = tables({
        "go.mod": "module zoo",
        "zoo.go": """package zoo
import "gorm.io/gorm"
type Meal struct { gorm.Model; AnimalID uint }
type Animal struct { gorm.Model; Meals []Meal }
var db *gorm.DB
func fed() *gorm.DB { return db.Model(&Animal{}).Preload("Meals") }
func List() { var all []Animal; fed().Find(&all) }
func Bare() { db.Create(&Animal{}) }
func Literal(meals []Meal) { db.Create(&Animal{Meals: meals}) }
func Later(meals []Meal) { animal := &Animal{}; animal.Meals = meals; db.Save(animal) }
func Old(animal Animal) { db.Model(&animal).Related(&animal.Meals) }
""",
    })  # fmt: skip
    assert traced("List") == traced("Old") == "animals meals"
    assert traced("Bare") == "animals*"
    assert traced("Literal") == traced("Later") == "animals* meals*"


def test_nest_guards_and_typeorm_options(tables):
    traced = tables({
        "package.json": '{"dependencies": {"typeorm": "1", "@nestjs/common": "1"}}',
        "model.ts": """import { Entity, ManyToMany, JoinTable, PrimaryColumn } from 'typeorm';
            @Entity() export class Key { @PrimaryColumn() id: number; }
            @Entity() export class Keeper { @PrimaryColumn() id: number;
              @ManyToMany(() => Key) @JoinTable({ name: 'rings' }) keys: Key[]; }""",
        "staff.ts": """import { Repository, EntityManager } from 'typeorm'; import { Keeper, Key } from './model';
            export class Staff { constructor(private all: Repository<Keeper>, private manager: EntityManager) {}
              get(relations?: object) { return this.all.findOne({ relations }); }
              hire(keys: Key[]) { const keeper = this.all.create({ keys }); return this.all.save(keeper); }
              lose() { return this.manager.createQueryBuilder().delete().from(Key).execute(); } }""",
        "gate.ts": """import { Controller, Get, UseGuards } from '@nestjs/common'; import { Staff } from './staff';
            export class Lock { constructor(private staff: Staff) {}
              canActivate() { return this.staff.get({ keys: true }); } }
            @Controller() export class Gate { constructor(private staff: Staff) {}
              @UseGuards(Lock) @Get('in') enter() {}
              @Get('who') who() { return this.staff.get(); } }""",
    })  # fmt: skip
    assert traced("GET /in") == "keeper key rings"
    assert traced("GET /who") == "keeper"
    assert traced("Staff.hire") == "keeper* rings*"
    assert traced("Staff.lose") == "key*"


def test_middleware_that_refuses_nobody_is_traced(tables):
    traced = tables({
        "package.json": '{"dependencies": {"express": "1", "pg": "1"}}',
        "app.js": """const express = require('express'); const app = express();
            function count(req, res, next) { pool.query('update visits set n = n + 1'); next(); }
            function show(req, res) { res.send('hello'); }
            app.get('/counted', count, show);
            app.get('/plain', show);""",
    })  # fmt: skip
    assert (traced("GET /counted"), traced("GET /plain")) == ("visits*", "")


def test_rest_framework_serializers_querysets_and_the_user(tables):
    traced = tables({
        "zoo/__init__.py": "",
        "zoo/models.py": """from django.db import models
class Pen(models.Model):
    name = models.TextField()
class Meal(models.Model):
    name = models.TextField()
class Animal(models.Model):
    pen = models.ForeignKey(Pen, on_delete=models.PROTECT)
class Badge(models.Model):
    name = models.TextField()
    def polish(self):
        Badge.objects.update(name="")
""",
        "zoo/views.py": """from rest_framework import generics, serializers
from zoo.models import Animal, Meal
class Sign(serializers.ModelSerializer):
    place = serializers.CharField(source="pen.name")
    menu = serializers.SerializerMethodField()
    class Meta:
        model = Animal
    def get_menu(self, animal):
        return Meal.objects.count()
class Animals(generics.GenericAPIView):
    queryset = Animal.objects.select_related("pen")
    serializer_class = Sign
    def bare(self):
        return self.get_queryset()
    def shown(self):
        return self.get_serializer(self.get_object()).data
""",
        "zoo/care.py": "def shine(request):\n    badge = request.user.badge\n    badge.polish()\n",
    })  # fmt: skip
    assert traced("Animals.bare") == "zoo_animal zoo_pen"
    assert traced("Animals.shown") == "zoo_animal zoo_meal zoo_pen"
    assert traced("shine") == "auth_user zoo_badge*"


def test_a_get_request_validates_no_form(tables):
    traced = tables({
        "zoo/__init__.py": "",
        "zoo/models.py": "from django.db import models\nclass Pen(models.Model):\n    name = models.TextField()\n",
        "zoo/urls.py": """from django import forms
from django.urls import path
from django.views.decorators.http import require_http_methods
from zoo.models import Pen
class PenForm(forms.Form):
    def clean_name(self):
        return Pen.objects.exists()
@require_http_methods(["GET", "POST"])
def add(request):
    form = PenForm(request.POST)
    if request.method == "POST" and form.is_valid():
        pass
    return 422 if request.method == "POST" and not form.is_valid() else 200
urlpatterns = [path("pens", add)]
""",
    })  # fmt: skip
    assert (traced("GET /pens"), traced("POST /pens")) == ("", "zoo_pen")


def test_flask_models_whose_base_and_keys_come_from_a_helper(tables):
    files = {
        "base.py": "from flask_sqlalchemy import SQLAlchemy\ndb = SQLAlchemy()\nModel = db.Model\n",
        "models.py": """from base import Model, db
class Pen(Model):
    id = db.Column(db.Integer, primary_key=True)
class Animal(Model):
    id = db.Column(db.Integer, primary_key=True)
    home_id = key_of("pen")
    home = db.relationship("Pen")
""",
        "views.py": """from models import Animal
def where():
    animal = Animal.query.first()
    return animal.home
def move(pen):
    animal = Animal.query.first()
    animal.home = pen
""",
    }
    traced = tables(files)
    assert (traced("where"), traced("move")) == ("animal pen", "animal*")


def test_a_tool_of_an_unread_framework_hides_no_routes(cli, make_repo):
    def unresolved(library):
        repo = make_repo({"go.mod": "module zoo", "main.go": f'package main\nimport _ "{library}"\n'})
        return cli("endpoints", repo, "--format", "json").json["unresolved"]

    assert unresolved("github.com/astaxie/beego")
    assert not unresolved("github.com/astaxie/beego/validation")
