//! What counts as a lost defence, in a function and on a route.

use super::project::{check_all, findings, sides};
use crate::analysis::flow::Memo;
use crate::config::RuleName;

const FLASK: &str = "from flask import Flask, abort\napp = Flask(__name__)\n";

#[track_caller]
fn flask(marked: &str, expected: &[&str]) {
    check_all(&[("v.py", &format!("{FLASK}{marked}"))], expected);
}

#[track_caller]
fn express(marked: &str, expected: &[&str]) {
    check_all(&[("a.js", &format!("const app = express();\n{marked}"))], expected);
}

#[test]
fn other_work_takes_the_place_of_no_guard() {
    let view = |added: &str| {
        format!(
            "@app.post('/wipe')\n-@login_required\n{added}def wipe():\n+    audit.note('wipe')\n    return shelf.wipe()\n"
        )
    };
    flask(&view(""), &["defence v.py:4 blocks"]);
    flask(&view("+@timed\n"), &["defence v.py:4 blocks"]);
    flask(
        &(view("")
            + "+@app.get('/list')\n+@login_required\n+def show():\n+    return shelf.list()"),
        &["defence v.py:4 blocks"],
    );
    let escape = "<?php\nfunction a($x) {\n-echo '<b>' . htmlspecialchars($x);\n+echo '<b>' . $x;\n}\nfunction b($x) {\n-echo '<b>' . $x;\n+echo '<b>' . htmlspecialchars($x);\n}";
    check_all(&[("a.php", escape)], &["defence a.php:3 blocks"]);
}

#[test]
fn a_route_keeps_the_guards_that_are_set_far_from_it() {
    let routes = "@app.post('/a')\ndef a():\n    return shelf.a()\n@app.post('/b')\ndef b():\n    return shelf.b()\n";
    let hook = "-@app.before_request\n-def gate():\n-    if not g.member:\n-        abort(401)\n";
    flask(&format!("{hook}{routes}"), &["defence v.py:3 blocks"]);
    express(
        "-app.use(requireAuth);\napp.put('/a', a);\n+app.use(requireAuth);",
        &["defence a.js:2 blocks"],
    );
    express(
        "app.put('/a', a);\n-app.use(requireAuth);\n-app.put('/b', b);\n+app.put('/b', b);\n+app.use(requireAuth);",
        &["defence a.js:3 blocks"],
    );

    let web = ("web.php", "<?php Route::post('/a', [Shelf::class, 'wipe']);");
    let constructor = "<?php class Shelf {\n-function __construct() { $this->middleware('auth'); }\nfunction wipe() { wipe(); }\n}";
    check_all(&[web, ("Shelf.php", constructor)], &["defence Shelf.php:2 blocks"]);
    let docblock = "<?php class A {\n/**\n * @Route(\"/a\")\n- * @IsGranted(\"CLERK\")\n */\nfunction a() { wipe(); }\n}";
    check_all(&[("A.php", docblock)], &["defence A.php:4 blocks"]);
    let dependency = "router = APIRouter()\n@router.get('/a')\n-def a(n: int, me=Depends(current_user)):\n+def a(n: int):\n    return shelf.a(n)";
    check_all(&[("a.py", dependency)], &["defence a.py:3 blocks"]);
}

#[test]
fn a_guard_that_a_mount_loses_is_missed_in_the_unchanged_file() {
    let routes = (
        "desk.js",
        "const router = express.Router();\nrouter.put('/a', a);\nmodule.exports = router;",
    );
    let app = |marked| format!("const desk = require('./desk');\nconst app = express();\n{marked}");
    let opened = app("-app.use('/desk', staffOnly, desk);\n+app.use('/office', desk);");
    check_all(&[routes, ("app.js", &opened)], &["defence app.js:3 blocks"]);
    let moved = app("-app.use('/desk', staffOnly, desk);\n+app.use('/office', staffOnly, desk);");
    check_all(&[routes, ("app.js", &moved)], &[]);
}

#[test]
fn a_route_that_is_declared_open_has_lost_its_guard() {
    let urls = ("urls.py", "import views\nrouter.register('maps', views.Maps)");
    let class = |marked| {
        format!(
            "class Maps(ModelViewSet):\n{marked}\n    def fold(self, request):\n        return fold(request)"
        )
    };
    let opened =
        class("-    permission_classes = [IsAuthenticated]\n+    permission_classes = [AllowAny]");
    check_all(&[urls, ("views.py", &opened)], &["defence views.py:2 blocks"]);
    let action = class(
        "    permission_classes = [IsAuthenticated]\n-    @action(detail=True)\n+    @action(detail=True, permission_classes=[AllowAny])",
    );
    check_all(&[urls, ("views.py", &action)], &["defence views.py:3 blocks"]);
    let rule = "class A {\n-@PreAuthorize(\"hasRole('CLERK')\")\n+@PreAuthorize(\"permitAll()\")\n@PutMapping(\"/a\") void a() { b(); }\n}";
    check_all(&[("A.java", rule)], &["defence A.java:2 blocks"]);
}

#[test]
fn a_guard_that_still_covers_its_routes_has_moved() {
    express(
        "-app.get('/a', isAdmin, a);\n-app.put('/b', isAdmin, b);\n+app.use(isAdmin);\n+app.get('/a', a);\n+app.put('/b', b);",
        &[],
    );
    express("-app.use(isAdmin);\n-app.put('/b', b);\n+app.put('/b', isAdmin, b);", &[]);
    // The diff gives the hook the lines that the first handler had.
    flask(
        "-@app.post('/a')\n-def a():\n+@app.before_request\n+def gate():\n    if not g.user.is_admin:\n        abort(403)\n+@app.post('/a')\n+def a():\n    return one()\n@app.post('/b')\ndef b():\n-    if not g.user.is_admin:\n-        abort(403)\n    return two()",
        &[],
    );
    let controller = (
        "C.php",
        "<?php class C {\nfunction drop($it) {\n-$this->authorize('drop');\n$it->delete();\n}}",
    );
    let web = |guard| {
        format!("<?php\n-Route::post('/a', 'C@drop');\n+Route::post('/a', 'C@drop'){guard};")
    };
    check_all(&[controller, ("web.php", &web("->middleware('can:drop')"))], &[]);
    check_all(
        &[controller, ("web.php", &web("->middleware('csrf')"))],
        &["defence C.php:3 blocks"],
    );
    let composed = "class A {\n-@RolesAllowed(\"clerk\")\n+@Clerical\n@PutMapping(\"/a\") void a() { b(); }\n}";
    check_all(
        &[
            ("A.java", composed),
            ("Clerical.java", "@RolesAllowed(\"clerk\") @interface Clerical {}"),
        ],
        &[],
    );
    let nest =
        ("c.ts", "@Controller('a') class C {\n-@UseGuards(JwtGuard)\n@Put() a() { b(); }\n}");
    check_all(&[nest, ("main.ts", "app.listen(1);\n+app.useGlobalGuards(new JwtGuard());")], &[]);
}

#[test]
fn a_check_has_moved_only_if_it_still_runs_first() {
    let check = "if (!current_user_can('edit')) { wp_die(); }";
    let php = |marked: String, expected: &[&str]| {
        check_all(&[("a.php", &format!("<?php\n{marked}"))], expected)
    };
    let wipe = format!("function wipe($id) {{\n-{check}\nremove($id);\n}}\n");
    php(
        format!(
            "function wipe($id) {{\n-{check}\n+prepare();\nremove($id);\n}}\n+function prepare() {{ {check} }}"
        ),
        &[],
    );
    php(format!("{wipe}+function prepare() {{ {check} }}"), &["defence a.php:3 blocks"]);
    let caller =
        |name: &str, added: &str| format!("function {name}($id) {{\n{added}wipe($id);\n}}\n");
    let (first, added) = (caller("one", &format!("+{check}\n")), format!("+{check}\n"));
    php(format!("{wipe}{first}{}", caller("two", &added)), &[]);
    php(format!("{wipe}{first}{}", caller("two", "")), &["defence a.php:3 blocks"]);
    php(
        format!("function wipe($id) {{\n-{check}\nremove($id);\n+{check}\n}}"),
        &["defence a.php:3 blocks"],
    );
}

#[test]
fn a_function_that_moves_is_still_compared() {
    let function = |sign: char, check: &str| {
        [
            "function wipe($id) {",
            check,
            "$rows = rows_of('shelf', $id);",
            "remove_all($rows, 'shelf');",
            "return count($rows);",
            "}",
        ]
        .map(|line| format!("{sign}{line}\n"))
        .concat()
    };
    let old =
        format!("<?php\nfunction other() {{}}\n{}", function('-', "check_permission('wipe');"));
    for (check, expected) in
        [("check_permission('wipe');", &[][..]), ("", &["defence b.php:4 blocks"])]
    {
        check_all(
            &[("a.php", &old), ("b.php", &format!("<?php\n{}", function('+', check)))],
            expected,
        );
    }
}

#[test]
fn a_new_name_or_a_new_form_is_no_loss() {
    let helper =
        "<?php\n-function escape_html($s) {\n+function shown($s) {\nreturn strtr($s, TABLE);\n}";
    let user =
        "<?php\nfunction a($x) {\n-echo '<b>' . escape_html($x);\n+echo '<b>' . shown($x);\n}";
    check_all(&[("helper.php", helper), ("user.php", user)], &[]);
    express(
        "-function requireAuth(req, res, next) { if (req.user) next(); }\n-app.put('/a', requireAuth, a);\n+function gate(req, res, next) { if (req.user) next(); }\n+app.put('/a', gate, a);",
        &[],
    );
    let variable = "<?php\nfunction a($p) {\n-$is_allowed = owns($p);\n-if (!$is_allowed) { throw new Refusal(); }\n+$ok = owns($p);\n+if (!$ok) { throw new Refusal(); }\nremove($p);\n}";
    check_all(&[("a.php", variable)], &[]);
    let choice = "<?php\nfunction a($url) {\n-if (!is_safe_url($url)) {\n-return null;\n-}\n-return fetch($url);\n+return is_safe_url($url) ? fetch($url) : null;\n}";
    check_all(&[("a.php", choice)], &[]);
    check_all(&[("a.go", "package a\nfunc A(b *B) {\n-b.WithUserAgent(\"x\")\nb.Run()\n}")], &[]);
}

#[test]
fn one_of_two_checks_stands_in_for_no_other() {
    express(
        "app.put('/a', (req, res) => {\nif (!req.user) return res.sendStatus(401);\n-if (req.user.id !== shelf.keeper) return res.sendStatus(403);\nshelf.wipe();\n});",
        &["defence a.js:4 blocks"],
    );
}

#[test]
fn a_message_repeats_no_string_that_a_guard_compares() {
    let check = "if (req.query.key !== 'auth-kiwi') return res.end();";
    let route = |name: &str, line: &str| {
        format!("app.put('/{name}', (req, res) => {{\n{line}\n{name}();\n}});\n")
    };
    let kept = ["a", "b", "c", "d"].map(|name| route(name, check)).concat();
    let added = "+app.put('/f', (req, res) => f());\n";
    let other = "-app.use(wall('auth-kiwi'));\napp.put('/g', g);";
    let text = format!("const app = express();\n{kept}{}{added}", route("e", &format!("-{check}")));
    let found =
        findings(sides(&[("a.js", &text), ("b.js", other)]).each_ref(), &mut Memo::default());
    let said: Vec<_> = found.iter().map(|it| format!("{} {}", it.message, it.next)).collect();
    assert!(said.len() == 3 && !said.concat().contains("kiwi"), "{said:#?}");
}

#[test]
fn a_helper_takes_over_only_the_escapes_that_it_has() {
    let page = |helper: &str| {
        let line =
            |name| format!("-echo '<b>' . htmlspecialchars({name}) . '</b>';\n+bold({name});\n");
        format!(
            "<?php\nfunction a($x, $y) {{\n{}rule();\n{}}}\n+function bold($s) {{ echo '<b>' . {helper} . '</b>'; }}",
            line("$x"),
            line("$y")
        )
    };
    check_all(&[("a.php", &page("htmlspecialchars($s)"))], &[]);
    check_all(&[("a.php", &page("$s"))], &["defence a.php:3 blocks"]);
}

#[test]
fn a_line_of_logging_is_no_defence() {
    let java = "class A { void stop(Job job) {\n-job.checkPermission(STOP);\n+LOG.fine(getAuthentication().getName());\njob.stop();\n}}";
    check_all(&[("A.java", java)], &["defence A.java:2 blocks"]);
    let script = "function card(note) {\n-return '<b>' + escapeHtml(note.title);\n+console.log(JSON.stringify(note.title));\n+return '<b>' + note.title;\n}";
    check_all(&[("a.js", script)], &["defence a.js:2 blocks"]);
}

#[test]
fn a_check_may_follow_a_look_up_or_a_log_but_no_action() {
    let check = "    if not g.user.is_admin:\n";
    let view = |first: &str| {
        format!(
            "def a(n):\n-{check}-        abort(403)\n    {first}\n+{check}+        abort(403)\n    return reply(n)"
        )
    };
    flask(&view("shelf.wipe(n)"), &["defence v.py:5 blocks"]);
    flask(&format!("@app.post('/a')\n{}", view("shelf.wipe(n)")), &["defence v.py:6 blocks"]);
    flask(&view("item = shelf.find(n)"), &[]);
    flask(&view("log.info(n)"), &[]);
}

#[test]
fn middleware_on_a_prefix_covers_a_router_that_is_mounted_there() {
    let routes = (
        "desk.js",
        "const router = express.Router();\nrouter.put('/a', a);\nmodule.exports = router;",
    );
    let judge = |marked: &str, expected: &[&str]| {
        let app = format!("const desk = require('./desk');\nconst app = express();\n{marked}");
        check_all(&[routes, ("app.js", &app)], expected);
    };
    judge("-app.use('/desk', staffOnly);\napp.use('/desk', desk);", &["defence app.js:3 blocks"]);
    judge(
        "-app.use('/desk', staffOnly, desk);\n+app.use('/desk', staffOnly);\n+app.use('/desk', desk);",
        &[],
    );
    judge("app.use('/desk', staffOnly, desk);\n+app.use('/v2', staffOnly, desk);", &[]);
    judge(
        "app.use('/desk', staffOnly, desk);\n+app.use('/v2', desk);",
        &["unguarded desk.js:2 blocks"],
    );
}

#[test]
fn a_member_that_is_overridden_guards_no_more() {
    let urls = ("urls.py", "import views\nrouter.register('maps', views.Maps)");
    let views = "class Base(ViewSet):\n    permission_classes = [IsAuthenticated]\nclass Maps(Base):\n+    permission_classes = []\n    model = Map";
    check_all(&[urls, ("views.py", views)], &["defence views.py:2 blocks"]);
    let web = ("web.php", "<?php Route::post('/a', [Shelf::class, 'wipe']);");
    let parent =
        ("Base.php", "<?php class Base { function __construct() { $this->middleware('auth'); } }");
    for (body, expected) in
        [("", &["defence Shelf.php:3 blocks"][..]), ("parent::__construct();", &[])]
    {
        let child = format!(
            "<?php class Shelf extends Base {{\n+function __construct() {{ {body} }}\nfunction wipe() {{ wipe(); }}\n}}"
        );
        check_all(&[web, parent, ("Shelf.php", &child)], expected);
    }
}

#[test]
fn a_row_may_not_lose_its_tie_to_the_caller() {
    let judge = |marked: &str, expected: &[&str]| {
        let code = format!(
            "app.get('/a/:id', requireAuth, async (req, res) => {{\nconst {{ id }} = req.params;\n{marked}\nres.json(note);\n}});"
        );
        let found = findings(sides(&[("a.js", &code)]).each_ref(), &mut Memo::default());
        let blocking = found.iter().filter(|it| it.rule == RuleName::Unguarded && it.blocks);
        assert_eq!(blocking.map(|it| &*it.message).collect::<Vec<_>>(), expected);
    };
    let (tied, loose) = (
        "const note = await db.note.findFirst({ id, holder: req.user.id });",
        "const note = await db.note.findFirst({ id });",
    );
    judge(
        &format!("-{tied}\n+{loose}"),
        &["GET /a/:id looks up `note` by the request's `id`, and no longer ties it to the caller"],
    );
    judge(&format!("-{loose}\n-if (note.holder !== req.user.id) throw gone();\n+{tied}"), &[]);
    judge(&format!("-{tied}\n+{loose}\n+if (note.holder !== req.user.id) throw gone();"), &[]);
}

#[test]
fn a_role_may_be_raised_and_not_lowered() {
    let judge = |old: &str, new: &str, expected: &[&str]| {
        let code = format!(
            "class A {{\n@PostMapping(\"/a\")\n-@PreAuthorize(\"{old}\")\n+@PreAuthorize(\"{new}\")\nvoid a() {{}}\n}}"
        );
        let found = findings(sides(&[("A.java", &code)]).each_ref(), &mut Memo::default());
        let own = found.iter().filter(|it| it.rule == RuleName::Unguarded);
        assert_eq!(own.map(|it| it.title).collect::<Vec<_>>(), expected);
    };
    judge("hasRole('ADMIN')", "hasRole('EDITOR')", &["Role lowered"]);
    judge("hasRole('ADMIN')", "hasAnyRole('ADMIN', 'USER')", &["Role lowered"]);
    judge("hasRole('EDITOR')", "hasRole('ADMIN')", &[]);
    judge("hasRole('ADMIN')", "hasAuthority('ROLE_ADMIN')", &[]);
}

#[test]
fn a_policy_may_not_come_to_allow_everyone() {
    let judge = |class: &str, expected: &[&str]| {
        let code = format!(
            "<?php class {class} {{\nfunction view($user, $note) {{\n-return $note->holder === $user->id;\n+return true;\n}}\n}}"
        );
        let found = findings(sides(&[("a.php", &code)]).each_ref(), &mut Memo::default());
        let own = found.iter().filter(|it| it.rule == RuleName::Unguarded);
        assert_eq!(own.map(|it| it.title).collect::<Vec<_>>(), expected);
    };
    judge("NotePolicy", &["Policy allows everyone"]);
    judge("NoteList", &[]);
}
