"""What ordinary Python programs do with Django and SQLAlchemy."""

DJANGO = {
    "manage.py": "import os\nos.environ.setdefault('DJANGO_SETTINGS_MODULE', 'conf.settings')",
    "conf/__init__.py": "",
    "conf/settings.py": "ROOT_URLCONF = 'zoo.urls'",
    "zoo/__init__.py": "",
    "zoo/models.py": """
from django.db import models
from django.db.models.signals import post_delete
from django.dispatch import receiver
class Log(models.Model):
    text = models.TextField()
class Pen(models.Model):
    name = models.TextField()
    def save(self):
        Log.objects.create()
        super().save()
class Keeper(models.Model):
    name = models.TextField()
class Animals(models.Manager):
    def hungry(self):
        return self.filter(meals__size=0)
class Animal(models.Model):
    pen = models.ForeignKey(Pen, models.PROTECT)
    keepers = models.ManyToManyField(Keeper)
    objects = Animals()
    @property
    def appetite(self):
        return self.meals.count()
    def __str__(self):
        return self.pen.name
class Meal(models.Model):
    animal = models.ForeignKey(Animal, models.PROTECT, related_name="meals")
@receiver(post_delete, sender=Meal)
def note(sender, instance, **kwargs):
    Log.objects.create()
""",
}


def test_django_queries(check_comments):
    check_comments(DJANGO | {
        "zoo/care.py": """
from django.db import connection
from django.db.models import Count, Prefetch, Q
from django.apps import apps
from .models import *
def managed(): return Animal.objects.hungry()  # managed => zoo_animal zoo_meal
def either(): return Animal.objects.filter(Q(pen__name="a") | Q(id=1))  # either => zoo_animal zoo_pen
def counted(): return Animal.objects.annotate(n=Count("meals"))  # counted => zoo_animal zoo_meal
def fetched(): return Animal.objects.prefetch_related(Prefetch("meals"))  # fetched => zoo_animal zoo_meal
def keyed(): return Animal.objects.values("pen").order_by("pen")  # keyed => zoo_animal
def computed(): return Animal.objects.get().appetite  # computed => zoo_animal zoo_meal
def signalled(): Meal.objects.get().delete()  # signalled => zoo_log* zoo_meal*
def overridden(): Pen.objects.create()  # overridden => zoo_log* zoo_pen*
def helper(animal): return animal.pen.name
def passed(): return helper(Animal.objects.get())  # passed => zoo_animal zoo_pen
def find(): return Animal.objects.first()
def returned(): find().keepers.clear()  # returned => zoo_animal zoo_animal_keepers*
def unknown(name): return apps.get_model(name).objects.all()  # unknown => ?
def raw(parts): connection.cursor().execute(" ".join(parts))  # raw => ?
""",
    })  # fmt: skip


def test_django_views_forms_and_templates(check_comments):
    check_comments(DJANGO | {
        "zoo/templates/zoo/base.html": "{% load zoo_tags %}{% keeper_count %}",
        "zoo/templates/zoo/row.html": "{% for meal in beast.meals.all %}{{ meal.id }}{% endfor %}",
        "zoo/templates/zoo/list.html": '{% for beast in found %}{% include "zoo/row.html" %}{% endfor %}',
        "zoo/templates/zoo/page.html": '{% extends "zoo/base.html" %}{# {{ one.meals }} #}{{ one }}',
        "zoo/templates/zoo/animal_detail.html": "{{ object.appetite }}",
        "zoo/templatetags/zoo_tags.py": """
from django import template
from zoo.models import Keeper
register = template.Library()
@register.simple_tag
def keeper_count(): return Keeper.objects.count()
""",
        "zoo/urls.py": """
from django import forms
from django.shortcuts import render
from django.urls import path
from django.views import generic
from .models import *
class AnimalForm(forms.ModelForm):
    class Meta:
        model = Animal
        fields = ["keepers"]
def listed(request): return render(request, "zoo/list.html", {"found": Animal.objects.all()})
def page(request):
    context = {"one": Animal.objects.get()}
    return render(request, "zoo/page.html", context)
def add(request):
    form = AnimalForm(request.POST)
    if form.is_valid():
        form.save()
class Detail(generic.DetailView):
    model = Animal
class AddPen(generic.CreateView):
    model = Pen
    fields = ["name"]
urlpatterns = [
    path("listed", listed),  # /listed => zoo_animal zoo_meal
    path("page", page),  # /page => zoo_animal zoo_keeper zoo_pen
    path("add", add),  # /add => zoo_animal* zoo_animal_keepers* zoo_keeper
    path("detail", Detail.as_view()),  # /detail => zoo_animal zoo_meal
    path("pens", AddPen.as_view()),  # POST /pens => zoo_log* zoo_pen*
]  # GET /pens =>
""",
    })  # fmt: skip


def test_what_django_runs_for_every_request(check_comments):
    check_comments(DJANGO | {
        "conf/settings.py": """
ROOT_URLCONF = "zoo.urls"
MIDDLEWARE = ["zoo.hooks.Logging"]
TEMPLATES = [{"OPTIONS": {"context_processors": ["zoo.hooks.pens"]}}]
REST_FRAMEWORK = {"DEFAULT_AUTHENTICATION_CLASSES": ["zoo.hooks.Badge"]}
""",
        "zoo/hooks.py": """
from .models import *
class Logging:
    def __call__(self, request):
        Log.objects.create()
        return self.get_response(request)
class Badge:
    def authenticate(self, request): return Keeper.objects.get(), None
def pens(request): return {"pens": Pen.objects.count()}
""",
        "zoo/templates/page.html": "",
        "zoo/urls.py": """
from django.shortcuts import render
from django.urls import path
from rest_framework.views import APIView
class Api(APIView):
    def get(self, request): pass
def page(request): return render(request, "page.html")
urlpatterns = [
    path("api", Api.as_view()),  # GET /api => zoo_keeper zoo_log*
    path("page", page),  # /page => zoo_log* zoo_pen
]
""",
    })  # fmt: skip


def test_flask_hooks_and_templates(check_comments):
    check_comments({
        "templates/_macros.html": "{% macro card(animal) %}{{ animal.pen.name }}{% endmacro %}",
        "templates/list.html": """{% from '_macros.html' import card %}
            {% for beast in page.items %}{{ card(beast) }} {{ beast.eaten() }}{% endfor %}""",
        "app.py": """
from flask import Flask, render_template
from flask_login import LoginManager, UserMixin, current_user, login_required
from flask_httpauth import HTTPTokenAuth
from flask_sqlalchemy import SQLAlchemy
app, db, logins, tokens = Flask(__name__), SQLAlchemy(), LoginManager(), HTTPTokenAuth()
class Keeper(db.Model, UserMixin):
    id = db.Column(db.Integer, primary_key=True)
    name = db.Column(db.String)
class Token(db.Model):
    id = db.Column(db.Integer, primary_key=True)
class Visit(db.Model):
    id = db.Column(db.Integer, primary_key=True)
class Pen(db.Model):
    id = db.Column(db.Integer, primary_key=True)
class Meal(db.Model):
    id = db.Column(db.Integer, primary_key=True)
class Animal(db.Model):
    id = db.Column(db.Integer, primary_key=True)
    pen_id = db.Column(db.ForeignKey("pen.id"))
    pen = db.relationship("Pen")
    def eaten(self): return Meal.query.count()
@logins.user_loader
def load(id): return db.session.get(Keeper, id)
@tokens.verify_token
def verify(text): return db.session.get(Token, text)
@app.after_request
def count(response): db.session.add(Visit())
@app.get("/list")  # GET /list => animal keeper meal pen visit*
def listed(): return render_template("list.html", page=db.paginate(db.select(Animal)))
@app.post("/name")  # POST /name => keeper* visit*
@login_required
def rename():
    current_user.name = "a"
    db.session.commit()
@app.get("/api")  # GET /api => token visit*
@tokens.login_required
def api(): pass
""",
    })  # fmt: skip


def test_sqlalchemy_with_schemas_and_events(check_comments):
    check_comments({
        "app.py": """
from fastapi import FastAPI
from pydantic import BaseModel
from sqlalchemy import Column, ForeignKey, Integer, Table, event, select, text
from sqlalchemy.orm import DeclarativeBase, Session, relationship
class Base(DeclarativeBase): pass
duties = Table("duties", Base.metadata)
class Log(Base):
    __tablename__ = "logs"
    id = Column(Integer, primary_key=True)
class Keeper(Base):
    __tablename__ = "keepers"
    id = Column(Integer, primary_key=True)
class Meal(Base):
    __tablename__ = "meals"
    id = Column(Integer, primary_key=True)
    animal_id = Column(ForeignKey("animals.id"))
class Animal(Base):
    __tablename__ = "animals"
    id = Column(Integer, primary_key=True)
    meals = relationship("Meal")
    keepers = relationship("Keeper", secondary=duties)
class AnimalOut(BaseModel):
    id: int
    meals: list[int]
@event.listens_for(Keeper, "after_delete")
def note(mapper, connection, target): connection.execute(Log.__table__.insert())
app = FastAPI()
@app.get("/all", response_model=list[AnimalOut])  # GET /all => animals meals
def everything(db: Session): return db.query(Animal).all()
def checked(db: Session): return AnimalOut.model_validate(db.get(Animal, 1))  # checked => animals meals
def fire(db: Session): db.delete(db.get(Keeper, 1))  # fire => keepers* logs*
def add(db: Session, keepers): db.add(Animal(keepers=keepers))  # add => animals* duties*
def feed(db: Session): db.get(Animal, 1).meals.append(Meal())  # feed => animals meals*
def having(db: Session): db.scalars(select(Animal).where(Animal.meals.any()))  # having => animals meals
def both(db: Session): db.scalars(select(Animal).where(Animal.id == Meal.animal_id))  # both => animals meals
def change(animal): animal.id = 2
def passed(db: Session): change(db.get(Animal, 1))  # passed => animals*
def raw(db: Session, parts): db.execute(text(" ".join(parts)))  # raw => ?
""",
    })  # fmt: skip


def test_statements_that_a_file_of_sql_names(check_comments):
    check_comments({
        "sql/pens.sql": "-- name: wide-pens\nSELECT * FROM pens;\n"
        "-- name: drop-pen!\n-- from logs\nDELETE FROM pens;",
        "care.py": """
import aiosql
queries = aiosql.from_path("sql", "asyncpg")
def wide(connection): return queries.wide_pens(connection)  # wide => pens
def drop(connection): return queries.drop_pen(connection)  # drop => pens*
""",
    })  # fmt: skip


def test_a_views_base_class_works_on_each_heirs_model(check_comments):
    check_comments(DJANGO | {
        "zoo/urls.py": """
from django.urls import path
from rest_framework.views import APIView
from .models import *
class Emptying(APIView):
    def delete(self, request): self.model.objects.update(name=self.note())
    def note(self): return ""
class Keepers(Emptying):
    model = Keeper
class Pens(Emptying):
    model = Pen
    def note(self): return Log.objects.get()
urlpatterns = [
    path("keepers", Keepers.as_view()),  # DELETE /keepers => zoo_keeper*
    path("pens", Pens.as_view()),  # DELETE /pens => zoo_log zoo_pen*
]
""",
    })  # fmt: skip


def test_backrefs_query_classes_and_recorded_history(check_comments):
    check_comments({
        "app.py": """
from flask_sqlalchemy import SQLAlchemy
db = SQLAlchemy()
duties = db.Table("duties")
class Pen(db.Model):
    id = db.Column(db.Integer, primary_key=True)
    animals = db.relationship("Animal", backref="pen")
class Keeper(db.Model):
    __versioned__ = {}
    id = db.Column(db.Integer, primary_key=True)
class Animal(db.Model):
    class AnimalQuery(db.Query):
        def drop(self): db.session.delete(self.join(Pen).one())  # drop => animal* duties* keeper pen
    id = db.Column(db.Integer, primary_key=True)
    pen_id = db.Column(db.ForeignKey("pen.id"))
    keepers = db.relationship(Keeper, secondary=duties)
def move(animal: Animal, pen): animal.pen = pen  # move => animal*
def make(keepers): return Animal(keepers=keepers)  # make => duties*
def hire(): db.session.add(Keeper())  # hire => keeper* keeper_version* transaction*
""",
    })  # fmt: skip


def test_a_serializer_that_a_view_chooses_shows_inherited_fields(check_comments):
    check_comments(DJANGO | {
        "zoo/urls.py": """
from django.urls import path
from rest_framework import generics, serializers
from .models import *
class Brief(serializers.ModelSerializer):
    meals = serializers.StringRelatedField(many=True)
    class Meta:
        model = Animal
class Full(Brief):
    pass
class Herd(generics.ListAPIView):
    queryset = Animal.objects.all()
    def get_serializer_class(self): return Full
urlpatterns = [path("herd", Herd.as_view())]  # GET /herd => zoo_animal zoo_meal
""",
    })  # fmt: skip


def test_what_a_get_request_shares_with_the_branch_that_it_skips(check_comments):
    check_comments(DJANGO | {
        "zoo/shelters.py": """
from django.db import models
from .models import Meal
class Shelter(models.Model):
    def _stock(self): return Meal.objects.count()
    stock = property(_stock)
""",
        "zoo/urls.py": """
from django.urls import path
from django.views import View
from django.views.decorators.http import require_http_methods
from .shelters import Shelter
@require_http_methods(["GET", "POST"])
def page(request):
    if request.method == "POST":
        return Shelter.objects.count()
    return Shelter.objects.get().stock
class Other(View): pass
def forward(request): return Other.as_view()(request)
urlpatterns = [
    path("page", page),  # GET /page => zoo_meal zoo_shelter
    path("forward", forward),  # /forward => ?
]
""",
    })  # fmt: skip
