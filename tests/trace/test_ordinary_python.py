"""The ways in which everyday Python applications reach their tables."""


def test_django_views_of_a_small_shop(check_comments):
    check_comments({
        "shop/__init__.py": "",
        "shop/models.py": """from django.db import models
from django.contrib.auth.models import User
class Brand(models.Model):
    name = models.CharField()
class Item(models.Model):
    brand = models.ForeignKey(Brand, on_delete=models.SET_NULL, null=True)
    fans = models.ManyToManyField(User, related_name="liked")
class Review(models.Model):
    item = models.ForeignKey(Item, on_delete=models.CASCADE)
class Crate(models.Model):
    def delete(self):
        Brand.objects.create()
        super().delete()
""",
        "shop/serializers.py": """from rest_framework import serializers
from .models import *
class ReviewSerializer(serializers.ModelSerializer):
    class Meta:
        model = Review
        fields = "__all__"
class ItemSerializer(serializers.ModelSerializer):
    reviews = serializers.SerializerMethodField()
    class Meta:
        model = Item
        fields = ["id", "reviews"]
    def get_reviews(self, obj):
        return ReviewSerializer(obj.review_set.all(), many=True).data
""",
        "shop/views.py": """from django.shortcuts import get_object_or_404
from django.contrib.auth.models import User
from django.contrib.auth.forms import UserCreationForm
from django.db.models import Count, Q
from django.core.paginator import Paginator
from .models import *
from .serializers import *
def shown(request):  # shown => shop_item shop_review
    return ItemSerializer(Item.objects.all(), many=True).data
def unbrand(request):  # unbrand => shop_brand* shop_item*
    Brand.objects.get(id=1).delete()
def dropped(request):  # dropped => shop_item* shop_item_fans* shop_review*
    item = get_object_or_404(Item, id=1)
    item.delete()
def searched(request):  # searched => shop_brand shop_item
    return Item.objects.filter(Q(brand__name__icontains="a") | Q(id=1))
def counted(request):  # counted => shop_item shop_review
    return Item.objects.annotate(n=Count("review"))
def liked(request):  # liked => auth_user shop_item shop_item_fans*
    Item.objects.get(id=1).fans.add(request.user.id)
def paired(request):  # paired => shop_brand* shop_item*
    item, made = Item.objects.get_or_create(id=1)
    item.brand.name = "a"
    item.brand.save()
def joined(request):  # joined => auth_user*
    form = UserCreationForm(request.POST)
    form.save()
def added(request):  # added => shop_item shop_review*
    Item.objects.first().review_set.create()
def posted(request):  # posted => shop_item shop_review*
    serializer = ReviewSerializer(data=request.data)
    serializer.is_valid()
    serializer.save()
def profile(request):  # profile => auth_user*
    user = request.user
    user.save()
def looped(request):  # looped => shop_brand shop_item
    return [item.brand.name for item in Item.objects.all()]
def keyed(request):  # keyed => shop_item
    return Item.objects.filter(brand__id=1, brand_id=2, brand=3)
""",
    })  # fmt: skip


def test_sqlalchemy_sessions(check_comments):
    check_comments({
        "app/__init__.py": "",
        "app/models.py": """from sqlalchemy import Column, ForeignKey, Integer, String
from sqlalchemy.orm import declarative_base, relationship
Base = declarative_base()
class Owner(Base):
    __tablename__ = "owners"
    id = Column(Integer, primary_key=True)
    name = Column(String)
    pets = relationship("Pet", back_populates="owner", cascade="all")
class Pet(Base):
    __tablename__ = "pets"
    id = Column(Integer, primary_key=True)
    owner_id = Column(ForeignKey("owners.id"))
    owner = relationship("Owner", back_populates="pets")
    toys = relationship("Toy", backref="pet", lazy="selectin")
class Toy(Base):
    __tablename__ = "toys"
    id = Column(Integer, primary_key=True)
    name = Column(String)
    pet_id = Column(ForeignKey("pets.id"))
class Note(Base):
    __tablename__ = "notes"
    id = Column(Integer, primary_key=True)
    text = Column(String)
""",
        "app/work.py": """from marshmallow import Schema, fields
from sqlalchemy import select, update, func
from . import models
from .models import Note, Owner, Pet, Toy
class PetSchema(Schema):
    toys = fields.List(fields.Str())
class OwnerSchema(Schema):
    pets = fields.List(fields.Nested(PetSchema()))
@api.response(200, OwnerSchema(many=True))
def shown(db):  # shown => owners pets toys
    return db.query(Owner).all()
def by_query(db):  # by_query => notes*
    query = db.query(models.Note).filter(models.Note.id == 1)
    query.update({})
async def find(session, id):
    result = await session.execute(select(Note).where(Note.id == id))
    note = result.scalars().first()
    return note if note is not None else None
async def changed(session, values):  # changed => notes*
    note = await find(session, 1)
    for key, value in values.items():
        setattr(note, key, value)
    await session.commit()
async def dropped(session):  # dropped => notes*
    await session.delete(await find(session, 1))
def eager(db):  # eager => pets toys
    return db.query(Pet).all()
def counted(db):  # counted => notes
    return db.scalar(select(func.count()).select_from(Note))
def stated(db):  # stated => notes*
    db.execute(update(Note).values(text=""))
def orphaned(db):  # orphaned => pets* toys
    db.delete(db.get(Pet, 1))
def several(db, texts):  # several => notes*
    db.add_all([Note(text=text) for text in texts])
def appended(db):  # appended => owners pets* toys
    owner = db.get(Owner, 1)
    owner.pets.append(Pet())
    db.commit()
def checked(db):  # checked => notes* toys
    if db.query(Toy).count():
        db.add(Note(**{}))
        db.commit()
def raw(db):  # raw => notes
    return db.execute("select id, text from notes where id in (1)")
""",
    })  # fmt: skip


def test_whatever_names_a_model_of_an_unread_library_has_a_gap(check_comments):
    check_comments({
        "models.py": "from tortoise import fields, models\nclass Tag(models.Model):\n    name = fields.TextField()\n",
        "work.py": "from models import Tag\ndef one(): return Tag.first()  # one => ?\ndef idle(): pass  # idle =>\n",
    })  # fmt: skip


def test_django_views_that_a_library_completes(check_comments):
    check_comments({
        "shop/__init__.py": "",
        "shop/settings.py": "ROOT_URLCONF = 'shop.urls'",
        "shop/models.py": """from django.db import models
class Brand(models.Model):
    name = models.CharField()
class Item(models.Model):
    brand = models.ForeignKey(Brand, on_delete=models.PROTECT)
class Cart(models.Model):
    items = models.ManyToManyField(Item)
""",
        "shop/templates/page.html": "{% for row in page %}{{ row.brand.name }}{% endfor %}",
        "shop/urls.py": """from django.contrib.auth.views import LoginView
from django.core.paginator import Paginator
from django.shortcuts import render
from django.urls import path
from rest_framework import routers, serializers, viewsets
from rest_framework_simplejwt.views import TokenObtainPairView
from some_library import admin_view
from .models import Brand, Cart, Item
class ItemSerializer(serializers.ModelSerializer):
    brand = serializers.StringRelatedField()
    class Meta:
        model = Item
class CartSerializer(serializers.ModelSerializer):
    items = ItemSerializer(many=True)
    class Meta:
        model = Cart
class Carts(viewsets.ModelViewSet):  # GET /carts/ => shop_brand shop_cart shop_cart_items shop_item
    def get_serializer_class(self): return CartSerializer
def paged(request):  # paged => shop_brand shop_item
    page = Paginator(Item.objects.all(), 3).get_page(1)
    return render(request, "page.html", locals())
router = routers.SimpleRouter()
router.register("carts", Carts, basename="cart")
urlpatterns = router.urls + [
    path("token", TokenObtainPairView.as_view()),  # POST /token => auth_user
    path("admin", admin_view),  # GET /admin => ?
    path("login", LoginView.as_view()),  # POST /login => auth_user*
]
""",
    })  # fmt: skip


def test_sqlmodel_passes_options_on_to_sqlalchemy(check_comments):
    check_comments({
        "app.py": """from sqlmodel import Field, Relationship, SQLModel, select
class Team(SQLModel, table=True):
    id: int = Field(primary_key=True)
    heroes: list["Hero"] = Relationship(sa_relationship_kwargs={"lazy": "selectin"})
class Hero(SQLModel, table=True):
    team_id: int = Field(foreign_key="team.id")
def teams(session): return session.exec(select(Team))  # teams => hero team
""",
    })  # fmt: skip
