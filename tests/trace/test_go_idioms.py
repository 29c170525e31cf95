"""What ordinary Go programs do with GORM and with query builders."""


def test_gorm(check_comments):
    check_comments({
        "go.mod": "module zoo",
        "zoo.go": """package zoo
import ("gorm.io/gorm"; "gorm.io/gorm/clause")
type Meal struct { gorm.Model; AnimalID uint }
type Keeper struct { gorm.Model }
type Log struct { gorm.Model }
type Animal struct { gorm.Model; Meals []Meal; Keepers []Keeper `gorm:"many2many:duties"` }
type Card struct { Name string }
func (k *Keeper) AfterCreate(tx *gorm.DB) error { return tx.Create(&Log{}).Error }
type Dao struct { *gorm.DB }
var db *gorm.DB
func Hire() { db.Create(&Keeper{}) } // Hire => keepers* logs*
func All() { var all []Animal; db.Preload(clause.Associations).Find(&all) } // All => animals duties keepers meals
func Cards() { var all []Card; db.Model(&Animal{}).Scan(&all) } // Cards => animals
func Link(a *Animal, k *Keeper) { db.Model(a).Association("Keepers").Append(k) } // Link => animals* duties* keepers*
func Unlink(a *Animal, k *Keeper) { db.Model(a).Association("Keepers").Delete(k) } // Unlink => duties*
func Linked(a *Animal) { db.Model(a).Association("Keepers").Count() } // Linked => duties keepers
func Drop(a *Animal) { db.Select("Meals").Delete(a) } // Drop => animals* meals*
func (d *Dao) Named() (found []*Meal, err error) { err = d.Where("a").Find(&found).Error; return } // Dao.Named => meals
func Within() { db.Transaction(func(tx *gorm.DB) error { return tx.Delete(&Meal{}).Error }) } // Within => meals*
func Inner() { db.Where("id in (?)", db.Table("duties").Select("id")).Find(&[]Meal{}) } // Inner => duties meals
func Text() { db.Where("id in (select id from duties)").Find(&[]Meal{}) } // Text => duties meals
func Computed(name string) { var all []Card; db.Table(name).Find(&all) } // Computed => ?
func Raw(parts []string) { db.Exec(parts[0]) } // Raw => ?
func Generic() { gorm.G[Meal](db).Where("a").Find(nil) } // Generic => meals
""",
    })  # fmt: skip


def test_query_builders(check_comments):
    check_comments({
        "go.mod": "module zoo",
        "zoo.go": """package zoo
import (
  "database/sql"
  sq "github.com/Masterminds/squirrel"
  "github.com/huandu/go-sqlbuilder"
  "github.com/uptrace/bun"
)
type Meal struct { bun.BaseModel `bun:"table:meals"`; ID int `bun:",pk"` }
const pens = "pens"
var db *sql.DB
func List() { // List => animals pens
  b := sqlbuilder.NewSelectBuilder()
  b.Select("id"); b.From("animals a"); b.JoinWithOption(sqlbuilder.LeftJoin, "pens p", "p.id = a.pen")
  text, values := b.Build()
  db.Query(text, values...)
}
func Add() { b := sqlbuilder.NewInsertBuilder(); b.InsertInto("animals") } // Add => animals*
func Change() { sq.Update(pens).Set("a", 1) } // Change => pens*
func Joined() { sq.Select("*").From("animals").LeftJoin("pens p on p.id = 1") } // Joined => animals pens
func Any(table string) { sq.Delete(table) } // Any => ?
func Fed(orm *bun.DB) { var all []Meal; orm.NewSelect().Model(&all).Scan(nil) } // Fed => ?
""",
    })  # fmt: skip
