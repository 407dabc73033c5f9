use super::*;

/// Each route is `METHOD route handler [guards]`, then the guard that it lacks.
#[track_caller]
fn check(files: &[(&str, &str)], expected: &[&str]) {
    let line = |it: &Route| {
        let lacks = it.missing_guard().map_or(String::new(), |guard| format!(" lacks {guard}"));
        format!("{} {} {} [{}]{lacks}", it.method, it.route, it.handler, it.guards.join(" "))
    };
    let found = routes(&mut linker(&project(files), Catalogue::bundled()), &mut Memo::default());
    assert_eq!(found.iter().map(line).collect::<Vec<_>>(), expected);
}

#[test]
fn annotations() {
    let spring = r#"@RequestMapping("/a") class A {
        static final String B = "/b";
        @GetMapping @PreAuthorize("hasRole('X')") void all() {}
        @RequestMapping(value = B, method = RequestMethod.PUT) void put() { acl.checkPermission(ADMIN); }
        @PostMapping("c") @PreAuthorize("hasRole('X')") void add() {}
        @DeleteMapping(path = "/{id}") @PreAuthorize("hasRole('X')") void drop() {}
        @PatchMapping("/d") void edit() {}
    }"#;
    let jaxrs = r#"@Path("r") @RolesAllowed("x") class B { @GET @Path("{id}") void one() {} }"#;
    check(
        &[("A.java", spring), ("B.java", jaxrs)],
        &[
            "GET /a A.all [PreAuthorize]",
            "PUT /a/b A.put [checkPermission]",
            "POST /a/c A.add [PreAuthorize]",
            "DELETE /a/{id} A.drop [PreAuthorize]",
            "PATCH /a/d A.edit [] lacks PreAuthorize",
            "GET /r/{id} B.one [RolesAllowed]",
        ],
    );
}

#[test]
fn laravel_and_wordpress() {
    let routes = "<?php Route::middleware('auth')->prefix('admin')->group(function () {
        Route::get('a', [Pages::class, 'show'])->name('a');
        Route::post('b', 'Pages@save')->middleware('can:edit');
    });
    Route::get('/', fn () => 1);
    add_action('wp_ajax_go', 'go'); add_action('init', 'go');
    function go() { if (!current_user_can('edit')) { wp_die(); } }";
    let pages =
        "<?php class Pages { function show() { $this->authorize('view'); } function save() {} }";
    check(
        &[("Pages.php", pages), ("web.php", routes)],
        &[
            "GET /admin/a Pages.show [auth authorize]",
            "POST /admin/b Pages@save [auth can:edit]",
            "GET / (anonymous) []",
            "ANY wp_ajax_go go [current_user_can]",
        ],
    );
}

#[test]
#[cfg(feature = "typescript")]
fn express_mounts_and_files() {
    let app = "app.use('/users', requireAuth, require('./users')); axios.get('/not/a/route', options); app.get('port');";
    let users = "const r = express.Router(); r.get('/', list); r.use(isAdmin); r.route('/:id').put(save).delete(wrap(drop));";
    let next = "export async function POST() { if (!(await auth())) return no(); }";
    check(
        &[("app.js", app), ("users.js", users), ("src/app/(shop)/api/cart/route.ts", next)],
        &[
            "POST /api/cart POST [auth]",
            "GET /users list [requireAuth]",
            "PUT /users/:id save [isAdmin requireAuth]",
            "DELETE /users/:id drop [isAdmin requireAuth]",
        ],
    );
}

#[test]
#[cfg(feature = "python")]
fn flask_fastapi_and_django() {
    let flask = "bp = Blueprint('a', __name__, url_prefix='/a')
@bp.route('/b', methods=['GET', 'POST'])
@login_required
def b(): pass
@mock.patch('x.y')
def c(): pass
@router.get('/d')
def d(user=Depends(get_current_user)): pass";
    let views = "class Edit(LoginRequiredMixin, View): pass";
    let (root, urls) = (
        "urlpatterns = [path('shop/', include('shop.urls'))]",
        "from .views import Edit\nu = [path('<int:pk>/', Edit.as_view(), name='e')]",
    );
    check(
        &[("a.py", flask), ("shop/views.py", views), ("shop/urls.py", urls), ("urls.py", root)],
        &[
            "GET|POST /a/b b [login_required]",
            "GET /d d [get_current_user]",
            "ANY /shop/<int:pk>/ Edit [LoginRequiredMixin]",
        ],
    );
}

#[test]
#[cfg(feature = "go")]
fn go_groups() {
    let code = r#"package a
        func f(e *gin.Engine, r chi.Router) {
            g := e.Group("/a", AuthRequired())
            g.GET("/b", logged, h.B)
            r.Route("/c", func(r chi.Router) { r.Use(jwtauth.Authenticator); r.Post("/d", d) })
            mux.HandleFunc("DELETE /e", requireAdmin(e))
            mux.HandleFunc("/f", show).Methods(http.MethodPut)
        }"#;
    check(
        &[("a.go", code)],
        &[
            "GET /a/b h.B [AuthRequired]",
            "POST /c/d d [Authenticator]",
            "DELETE /e e [requireAdmin]",
            "PUT /f show []",
        ],
    );
}

#[test]
fn a_group_gives_its_prefix_and_guards_to_the_files_that_it_loads() {
    let provider = "<?php Route::middleware('auth:api')->prefix('api')->group(base_path('routes/api.php'));
        Route::group(['prefix' => 'admin'], function () { require base_path('routes/admin.php'); });";
    let pages = "<?php class Pages {
        function __construct() { $this->middleware('verified', ['except' => ['authInfo']]); }
        function authInfo() {} function save() {}
    }";
    check(
        &[
            ("app/Pages.php", pages),
            ("app/Providers/Routes.php", provider),
            ("routes/admin.php", "<?php Route::get('a', [Pages::class, 'authInfo']);"),
            ("routes/api.php", "<?php Route::post('b', [Pages::class, 'save']);"),
        ],
        &["GET /admin/a Pages.authInfo []", "POST /api/b Pages.save [verified auth:api]"],
    );
}

#[test]
fn a_handler_that_checks_late_or_was_not_found_is_not_marked() {
    let pages = "<?php class P {
        function a() { $this->authorize('a'); }
        function late($id) { foreach (all($id) as $it) { $this->authorize('a', $it); } }
        function none() {}
    }";
    let names = ["a", "a", "a", "a", "late", "lost", "none"];
    let routes = names.map(|it| format!("Route::get('{it}', [P::class, '{it}']);")).concat();
    let mut expected = vec!["GET /a P.a [authorize]"; 4];
    expected.extend([
        "GET /late P.late [authorize]",
        "GET /lost P.lost []",
        "GET /none P.none [] lacks authorize",
    ]);
    check(&[("P.php", pages), ("web.php", &format!("<?php {routes}"))], &expected);
}

#[test]
#[cfg(feature = "javascript")]
fn a_function_declares_routes_on_the_router_that_it_is_handed() {
    let app = "const { addUsers } = require('./users'); const v1 = express.Router();
        app.use('/v1', requireAuth, v1); addUsers(v1); api.get('/of/a/client', (error, body) => {});";
    let users = "function addUsers(router) { const checks = [isAdmin]; router.put('/users', [...checks, parse], save); }
        module.exports = { addUsers };";
    check(&[("app.js", app), ("users.js", users)], &["PUT /v1/users save [isAdmin requireAuth]"]);
}

#[test]
#[cfg(feature = "python")]
fn a_view_inherits_its_guards() {
    let code = "class Base(LoginRequiredMixin, View): pass
class Edit(Base): pass
urlpatterns = [path('e/', Edit.as_view())]
@app.route('/f')
def f(): pass";
    check(&[("urls.py", code)], &["ANY /e/ Edit [LoginRequiredMixin]", "GET /f f []"]);
}

#[test]
#[cfg(feature = "go")]
fn go_routes_in_other_forms() {
    let echo = r#"package a
        import "github.com/labstack/echo/v4"
        func f(e *echo.Echo) { e.GET("/a", show, requireLogin); add(e.Group("/v2")) }
        func write(c echo.Context) error { if err := save(c, currentAuth); err != nil { return err }; return nil }"#;
    let others = r#"package a
        func add(m *Router) {
            m.Combo("/b", noAuth, reqSignIn).Get(read).Put(write)
            huma.Register(m, huma.Operation{Summary: "For an admin", Method: http.MethodPost, Path: "/c"}, create)
        }"#;
    check(
        &[("a.go", echo), ("b.go", others)],
        &[
            "GET /a show [requireLogin]",
            "GET /v2/b read [reqSignIn]",
            "PUT /v2/b write [reqSignIn]",
            "POST /v2/c create [] lacks reqSignIn",
        ],
    );
}

#[test]
#[cfg(feature = "go")]
fn a_method_may_come_before_the_route() {
    let code = r#"package a
        func f() { r.Handle("PUT", "/a", []Handler{loaders.post}, save) }"#;
    check(&[("a.go", code)], &["PUT /a save []"]);
}
