"""The ways in which everyday Go applications reach their tables."""


def test_gorm_models_are_known_by_their_use(check_comments):
    check_comments({
        "go.mod": "module shop\nrequire gorm.io/gorm v1.25.0\n",
        "conn/conn.go": """package conn
import "gorm.io/gorm"
var DB *gorm.DB
func Get() *gorm.DB { return DB }
type Box struct { *gorm.DB }
var Conn struct { Main *gorm.DB }
""",
        "model/model.go": """package model
import "gorm.io/gorm"
type Tag struct { gorm.Model; Name string }
type Post struct { gorm.Model; Tags []Tag `gorm:"many2many:post_tags"`; WriterID uint; Writer Writer; Notes []Note }
type Note struct { gorm.Model; PostID uint }
type Writer struct { gorm.Model }
""",
        "model/plain.go": "package model\ntype Group struct { Id int64 }\ntype Total struct { Id int64 }\n",
        "work/work.go": """package work
import ("shop/conn"; "shop/model")
func AllTags() { // AllTags => tags
	db := conn.Get()
	var found []model.Tag
	db.Find(&found)
}
func store(row interface{}) error { db := conn.Get(); return db.Save(row).Error }
func AddTag() { store(&model.Tag{}) } // AddTag => tags*
func OneGroup() error { g := model.Group{}; return conn.DB.Where("id = ?", 1).First(&g).Error } // OneGroup => groups
func Totals() error { var all []model.Total; return conn.DB.Table("tags").Find(&all).Error } // Totals => tags
// Loaded => post_tags posts tags writers
func Loaded() { var p model.Post; conn.DB.Preload("Tags").Preload("Writer").First(&p) }
func Joined() { var p []model.Post; conn.DB.Joins("Writer").Find(&p) } // Joined => posts writers
func Counted() { var n int64; conn.Conn.Main.Model(&model.Note{}).Count(&n) } // Counted => notes
func Chained() { var p model.Post; conn.DB.Where("id = 1").First(&p).UpdateColumn("a", 1) } // Chained => posts*
func Stepped() { // Stepped => notes
	var rows []*model.Note
	query := conn.DB.Where("a = 1")
	query = query.Order("id")
	query.Find(&rows)
}
func Named() (rows []model.Note, err error) { err = conn.DB.Find(&rows).Error; return } // Named => notes
func Made() { rows := make([]model.Note, 0); conn.DB.Find(&rows) } // Made => notes
// Sub => post_tags posts
func Sub() { var p []model.Post; conn.DB.Where("id in (?)", conn.DB.Table("post_tags").Select("post_id")).Find(&p) }
func Paged() { page(conn.DB.Model(&model.Note{})) } // Paged => notes
func Cleared(p *model.Post) { conn.DB.Model(p).Association("Tags").Clear() } // Cleared => post_tags*
func Written() { conn.DB.Exec("DELETE FROM post_tags WHERE post_id = ?", 1) } // Written => post_tags*
""",
        "work/page.go": """package work
import ("gorm.io/gorm"; "shop/conn"; "shop/model")
func page(db *gorm.DB) { var rows []map[string]any; db.Limit(9).Find(&rows) }
func Together() { // Together => notes* tags*
	conn.DB.Transaction(func(tx *gorm.DB) error {
		note := &model.Note{}
		tx.Create(note)
		return tx.Delete(&model.Tag{}, 1).Error
	})
}
type Repo[T any] struct { db *gorm.DB }
func (r *Repo[T]) Add(row *T) { r.db.Create(row) }
func (r *Repo[T]) One() T { var row T; r.db.First(&row); return row }
type Notes struct { repo *Repo[model.Note] }
func (n Notes) Put() { n.repo.Add(&model.Note{}) } // Notes.Put => notes*
func (n Notes) Take() { n.repo.One() } // Notes.Take => notes
""",
    })  # fmt: skip


def test_sql_behind_the_interfaces_of_a_store(check_comments):
    check_comments({
        "go.mod": "module shop\n",
        "store/store.go": """package store
import ("context"; "database/sql"; "fmt")
const table = "visits"
type Store struct {
	Posts interface { Add(context.Context) error }
}
type PostStore struct { db *sql.DB }
func New(db *sql.DB) Store { return Store{Posts: &PostStore{db}} }
func (s *PostStore) Add(ctx context.Context) error {
	query := `
		INSERT INTO posts (a) VALUES ($1) RETURNING id`
	return s.db.QueryRowContext(ctx, query).Scan()
}
func (s *PostStore) Visits() { s.db.Query(fmt.Sprintf("SELECT id FROM %s WHERE a = $1", table)) } // Visits => visits
func (s *PostStore) Lower() { s.db.Query("select id, name from users limit ?") } // Lower => users
func Use(s Store) { s.Posts.Add(nil) } // Use => posts*
""",
    })  # fmt: skip
