#![cfg(feature = "go")]

use super::check;

#[test]
fn handlers_reach_other_packages() {
    check(&[
        (
            "web/api.go",
            r#"package web
            import ("encoding/json"; "net/http"; "os"; "strconv"; "example.com/shop/store")
            type API struct { items *store.Items }
            func (a *API) List(w http.ResponseWriter, r *http.Request) {
                var in struct { Name string }
                if err := json.NewDecoder(r.Body).Decode(&in); err != nil { return }
                a.items.Find(r.Context(), in.Name) // sql
                n, err := strconv.Atoi(r.URL.Query().Get("n"))
                a.items.Find(r.Context(), strconv.Itoa(n))
                name := r.FormValue("f")
                os.Open(name) // path
                if _, ok := known[name]; !ok { return }
                os.Open(name) // path-
            }"#,
        ),
        (
            "store/items.go",
            "package store\nimport \"database/sql\"\ntype Items struct { link *sql.DB }\n",
        ),
        (
            "store/find.go",
            r#"package store
            import "fmt"
            func (it *Items) Find(ctx context.Context, name string) {
                it.link.QueryContext(ctx, "SELECT a FROM b WHERE c = $1", name)
                it.link.QueryContext(ctx, fmt.Sprintf("SELECT a FROM b WHERE c = '%s'", name))
            }"#,
        ),
    ]);
}

#[test]
fn gin_gorm_and_archives() {
    check(&[(
        "a.go",
        r#"package a
        import ("archive/zip"; "fmt"; "os"; "path/filepath"; "github.com/gin-gonic/gin")
        func f(c *gin.Context, archive *zip.Reader) {
            db.Model(&Item{}).Order(c.Query("sort")).Find(&items) // sql
            db.Where(&Item{Name: c.Query("name")}).Where("a = ?", c.Query("a"))
            fmt.Fprintf(c.Writer, "<p>%s</p>", c.Param("a")) // html
            fmt.Fprintf(os.Stdout, "<p>%s</p>", c.Param("a"))
            for _, entry := range archive.File {
                os.Create(filepath.Join("/srv", entry.Name)) // path
                os.Create(filepath.Join("/srv", filepath.Base(entry.Name)))
            }
        }"#,
    )]);
}
