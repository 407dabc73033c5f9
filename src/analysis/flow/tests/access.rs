use super::*;

/// Each route is `METHOD route login`, and then its guards.
#[track_caller]
fn check(files: &[(&str, &str)], expected: &[&str]) {
    let line = |it: &Route| {
        let login = it.login.map_or("unknown", |it| if it { "login" } else { "open" });
        format!("{} {} {login} {}", it.method, it.route, it.guards.join(" ")).trim().to_string()
    };
    let found = routes(&mut linker(&project(files), Catalogue::bundled()), &mut Memo::default());
    assert_eq!(found.iter().map(line).collect::<Vec<_>>(), expected);
}

const SHOP: &str = r#"@RequestMapping(Paths.SHOP) class Shop {
    @GetMapping({"/items", "/goods"}) void items() {}
    @PostMapping("/items") void add() {}
    @GetMapping("/admin/{id}") void admin() {}
}"#;
const PATHS: &str = r#"class Paths { static final String API = "/api"; static final String SHOP = API + "/shop"; }"#;

#[test]
fn the_first_rule_of_a_chain_that_fits_decides() {
    let rules = r#"class Rules { Object chain(HttpSecurity http) {
        return http.authorizeHttpRequests(it -> it
            .requestMatchers(HttpMethod.GET, Paths.SHOP + "/items").permitAll()
            .requestMatchers("/api/*/admin/**").hasRole("ADMIN")
            .anyRequest().authenticated()).build();
    } }"#;
    let settings = "server:\n  servlet:\n    context-path: /v2\n";
    check(
        &[
            ("Paths.java", PATHS),
            ("Rules.java", rules),
            ("Shop.java", SHOP),
            ("application.yml", settings),
        ],
        &[
            "GET /v2/api/shop/items open",
            "GET /v2/api/shop/goods login authenticated",
            "POST /v2/api/shop/items login authenticated",
            "GET /v2/api/shop/admin/{id} login hasRole",
        ],
    );
}

#[test]
fn a_list_of_open_addresses_that_is_not_known_leaves_the_login_unknown() {
    let rules = r#"class Rules { void chain(Factory factory, Settings settings) {
        for (String address : settings.getOpenList()) { chain.put(address, "anon"); }
        chain.put("/**", "authc");
        factory.setFilterChainDefinitionMap(chain);
    } }"#;
    let shop = r#"class Shop { @GetMapping("/a") void a() {} @GetMapping("/b") void b() {} }"#;
    let files = [
        ("Rules.java", rules),
        ("Shop.java", shop),
        ("application.properties", "shop.open-list=/a"),
    ];
    check(&files, &["GET /a open", "GET /b login authc"]);
    check(&files[..2], &["GET /a unknown authc", "GET /b unknown authc"]);
}

#[test]
fn a_filter_guards_by_its_code_and_for_its_patterns() {
    let doorman = r#"class Doorman implements HandlerInterceptor { public boolean preHandle(HttpServletRequest request) {
        if (request.getSession().getAttribute("user") == null) { return false; }
        return true;
    } }"#;
    let timer = "class AuthTimer implements HandlerInterceptor { public boolean preHandle(HttpServletRequest request) {
        if (request.getSession() == null) { return true; }
        return true;
    } }";
    let setup = r#"class Setup { void add(Registry registry) {
        registry.addInterceptor(new AuthTimer());
        registry.addInterceptor(new Doorman()).addPathPatterns("/api/**").excludePathPatterns("/api/shop/items");
    } }"#;
    check(
        &[
            ("AuthTimer.java", timer),
            ("Doorman.java", doorman),
            ("Paths.java", PATHS),
            ("Setup.java", setup),
            ("Shop.java", SHOP),
        ],
        &[
            "GET /api/shop/items open",
            "GET /api/shop/goods login Doorman",
            "POST /api/shop/items open",
            "GET /api/shop/admin/{id} login Doorman",
        ],
    );
}

#[test]
fn a_container_has_filters_and_constraints() {
    let filter = r#"class Gate implements ContainerRequestFilter { public void filter(ContainerRequestContext context) {
        if (context.getHeaderString("Authorization") == null) { context.abortWith(Response.status(401).build()); }
    } }"#;
    let notes = r#"@Path("notes") class Notes { @GET void all() {} @GET @Path("count") @PermitAll void count() {} }"#;
    let application = r#"@ApplicationPath("rest") class Main {}"#;
    check(
        &[("Gate.java", filter), ("Main.java", application), ("Notes.java", notes)],
        &["GET /rest/notes login Gate", "GET /rest/notes/count open"],
    );
    let descriptor = "<web-app><security-constraint><web-resource-collection><url-pattern>/notes/count/*</url-pattern>
        </web-resource-collection><auth-constraint><role-name>clerk</role-name></auth-constraint></security-constraint></web-app>";
    check(
        &[("Notes.java", notes), ("web.xml", descriptor)],
        &["GET /notes open", "GET /notes/count login security-constraint"],
    );
}

#[test]
fn an_interface_declares_routes_and_a_client_none() {
    let api = r#"@RequestMapping("/loans") interface Loans { @GetMapping("/late") void late(); }"#;
    let desk = r#"class Desk implements Loans { @Secured("CLERK") public void late() {} }"#;
    let client = r#"@FeignClient("bank") interface Bank { @GetMapping("/rate") void rate(); }"#;
    let base = "abstract class Base { @GET @Path(\"count\") void count() {} }";
    let cars = r#"@Path("cars") @RolesAllowed("driver") class Cars extends Base {}"#;
    check(&[("Base.java", base), ("Cars.java", cars)], &["GET /cars/count login RolesAllowed"]);
    let functional = r#"class Reactive { Object all() { return RouterFunctions.route().GET("/a", this::a).POST("/b", this::a).build(); }
        Object more() { return route(PUT("/c"), this::a).andRoute(DELETE("/d"), this::a); }
        Object a(ServerRequest request) { return null; } }"#;
    check(
        &[
            ("Bank.java", client),
            ("Desk.java", desk),
            ("Loans.java", api),
            ("Reactive.java", functional),
        ],
        &[
            "GET /loans/late login Secured",
            "GET /a open",
            "POST /b open",
            "PUT /c open",
            "DELETE /d open",
        ],
    );
}

#[test]
fn settings_give_routes_prefixes_and_rules() {
    let routes = "pages:\n  resource: ../src/Page/\n  prefix: /{_locale}\nfeed:\n  path: /feed\n  controller: App\\Feed::show\n  methods: GET\n";
    let security = "security:\n  access_control:\n    - { path: '^/[a-z]{2}/help', roles: PUBLIC_ACCESS }\n    - { path: ^/feed, roles: ROLE_ADMIN }\n    - { path: ^/, roles: ROLE_USER }\n";
    let pages = "<?php class Pages { #[Route('/help')] function help() {} #[Route('/cart')] function cart() {} }";
    let files = [
        ("config/routes.yaml", routes),
        ("config/security.yaml", security),
        ("src/Feed.php", "<?php class Feed { function show() {} }"),
        ("src/Page/Pages.php", pages),
    ];
    let expected = [
        "GET /feed login access_control",
        "ANY /{_locale}/help open",
        "ANY /{_locale}/cart login access_control",
    ];
    check(&files, &expected);
    let saved = files.map(|(path, text)| (path, format!("\u{feff}{}", text.replace('\n', "\r\n"))));
    check(&saved.each_ref().map(|it| (it.0, &*it.1)), &expected);
}

#[test]
fn middleware_has_names_and_can_be_taken_away() {
    let kernel = "<?php class Kernel { protected $middlewareGroups = ['api' => [Timer::class, Doorman::class]]; }";
    let doorman = "<?php class Doorman { function handle($request, $next) { if (!$request->user()) { abort(401); } return $next($request); } }";
    let notes = "<?php class Notes { function index() {} function show() {} function destroy() {} function count() {} }";
    let routes = "<?php Route::middleware('api')->group(function () { Route::resource('notes', Notes::class)->except('destroy'); });
        Route::middleware('auth')->controller(Notes::class)->group(function () { Route::get('count', 'count')->withoutMiddleware('auth'); });";
    check(
        &[
            ("Doorman.php", doorman),
            ("Kernel.php", kernel),
            ("Notes.php", notes),
            ("web.php", routes),
        ],
        &["GET /notes login Doorman", "GET /notes/{note} login Doorman", "GET /count open"],
    );
}

#[test]
#[cfg(feature = "javascript")]
fn a_guard_is_what_can_refuse_a_caller() {
    let code = "const app = express(); app.use(passport.initialize()); app.use(passport.session()); app.use(cors(auth.options));
        function members(req, res, next) { if (req.session.user) next(); else res.redirect('/'); }
        function authenticate(req, res, next) { if (!req.headers.authorization) return next(); req.user = jwt.verify(req.headers.authorization); next(); }
        function sameSite(req, res, next) { if (req.get('origin') !== site) throw failure(403); next(); }
        function inner(req, res, next) { if (req.path.startsWith('/d/open')) return next(); if (!req.user) return res.sendStatus(401); next(); }
        app.get('/a', members, () => {}); app.get('/b', authenticate, () => {}); app.post('/c', sameSite, () => {});
        app.get('/d/open', inner, () => {}); app.get('/d/shut', inner, () => {}); app.get('/e', lost);";
    check(
        &[("app.js", code)],
        &[
            "GET /a login members",
            "GET /b open",
            "POST /c open",
            "GET /d/open open",
            "GET /d/shut login inner",
            "GET /e unknown",
        ],
    );
}

#[test]
#[cfg(feature = "javascript")]
fn a_helper_or_a_class_declares_routes() {
    let helper = "function addPage(router, address, handler) { router.get(address, requireLogin, handler); }\nmodule.exports = { addPage };";
    let api = "class Api { constructor() { this.router = express.Router(); this.fill(); }
        fill() { this.router.put('/b', this.save.bind(this)); } save(req, res) {} }\nmodule.exports = Api;";
    let app = "const { addPage } = require('./helper'); const Api = require('./api'); const app = express(); const api = new Api();
        addPage(app, '/a', () => {}); app.use('/v1', requireAuth, api.router); app.use('/v2', api.router);";
    check(
        &[("api.js", api), ("app.js", app), ("helper.js", helper)],
        &["PUT /v1/b login requireAuth", "PUT /v2/b open", "GET /a login requireLogin"],
    );
}

#[test]
#[cfg(feature = "typescript")]
fn a_global_guard_has_exceptions() {
    let module = "const providers = [{ provide: APP_GUARD, useClass: JwtGuard }]; app.setGlobalPrefix('api', { exclude: ['status'] });";
    let notes = "@Controller() class Notes { @Get('notes') @ApiBearerAuth() all() {} @Public() @Get('status') status() {} }";
    check(
        &[("src/main.ts", module), ("src/notes.ts", notes)],
        &["GET /api/notes login JwtGuard", "GET /status open"],
    );
}

#[test]
#[cfg(feature = "typescript")]
fn files_are_routes_behind_their_middleware() {
    let middleware = "export function middleware(request) { if (!request.cookies.get('session')) return Response.redirect('/login'); }
        export const config = { matcher: ['/api/shop/:path*'] };";
    check(
        &[
            (
                "actions.ts",
                "'use server'; export async function drop(id) { await requireAdmin(); }",
            ),
            ("app/api/b/route.ts", "export const POST = withAuth(async () => {});"),
            ("middleware.ts", middleware),
            ("pages/api/a.ts", "export default async (req, res) => {};"),
            ("pages/api/shop/[id].ts", "export default function serve(req, res) {}"),
        ],
        &[
            "POST drop login requireAdmin",
            "POST /api/b login withAuth",
            "ANY /api/a open",
            "ANY /api/shop/[id] login middleware",
        ],
    );
}

#[test]
#[cfg(feature = "python")]
fn a_default_holds_until_a_view_names_its_own() {
    let settings = "REST_FRAMEWORK = {'DEFAULT_PERMISSION_CLASSES': ['rest_framework.permissions.IsAuthenticated']}";
    let urls = "class Notes(APIView):\n    def get(self, request): pass
class Count(APIView):\n    permission_classes = [AllowAny]\n    def get(self, request): pass
def page(request): pass
inner = [path('notes/', Notes.as_view()), path('count/', Count.as_view())]
urlpatterns = [path('v1/', include(inner)), path('page/', page)]";
    check(
        &[("settings.py", settings), ("urls.py", urls)],
        &["GET /v1/notes/ login IsAuthenticated", "GET /v1/count/ open", "ANY /page/ open"],
    );
}

#[test]
#[cfg(feature = "python")]
fn routers_of_other_files_and_classes() {
    let base = "class StaffRouter(APIRouter):\n    def __init__(self, prefix):\n        super().__init__(prefix=prefix, dependencies=[Depends(get_admin_user)])
shop = Blueprint('shop', __name__, url_prefix='/shop')
@shop.before_request\ndef members():\n    if not g.user:\n        abort(401)";
    let views = "from base import StaffRouter, shop
staff = StaffRouter(prefix='/staff')
@staff.get('/a')\ndef a(): pass
@shop.route('/b')\ndef b(): pass
@login_required\n@app.route('/c')\ndef c(): pass
notes = Namespace('notes')
@notes.route('/<int:id>')\nclass Note(Resource):\n    def get(self, id): pass\n    @admin_only\n    def delete(self, id): pass
api.add_namespace(notes, '/notes')
ninja = Router(auth=django_auth)
@ninja.get('/d')\ndef d(request): pass
@ninja.get('/e', auth=None)\ndef e(request): pass";
    check(
        &[("base.py", base), ("views.py", views)],
        &[
            "GET /staff/a login get_admin_user",
            "GET /shop/b login members",
            "GET /c open",
            "GET /notes/<int:id> open",
            "DELETE /notes/<int:id> login admin_only",
            "GET /d login django_auth",
            "GET /e open",
        ],
    );
}

#[test]
#[cfg(feature = "go")]
fn middleware_wraps_a_router_or_a_handler() {
    let code = r#"package a
        func members(next http.Handler) http.Handler { return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
            if _, err := r.Cookie("session"); err != nil { w.WriteHeader(http.StatusUnauthorized); return }
            next.ServeHTTP(w, r)
        }) }
        func serve(w http.ResponseWriter, r *http.Request) {}
        var wrapped = logged(serve)
        func inner() http.Handler { m := http.NewServeMux(); m.HandleFunc("GET /a", serve); return members(m) }
        func outer() { r := mux.NewRouter(); r.PathPrefix("/b").Handler(wrapped).Methods("PUT") }"#;
    check(&[("a.go", code)], &["GET /a login members", "PUT /b open"]);
}

#[test]
#[cfg(feature = "javascript")]
fn a_router_is_handed_on_from_function_to_function() {
    let notes = "export function addNotes(router) { router.get('/notes', requireAuth, () => {}); router.get('/count', () => {}); }";
    let all = "import { addNotes } from './notes'; export function addAll(app, router) { addNotes(router); }";
    let app = "import { addAll } from './all'; const app = express(), api = Router(); app.use('/api', api); addAll(app, api);";
    check(
        &[("all.js", all), ("app.js", app), ("notes.js", notes)],
        &["GET /api/notes login requireAuth", "GET /api/count open"],
    );
}

#[test]
#[cfg(feature = "python")]
fn a_resource_comes_before_its_address() {
    let code = "class Base(Resource):\n    decorators = [login_required]
class Note(Base):\n    def get(self): pass
class Ours(Api):\n    def add_own_resource(self, resource, address):\n        self.add_resource(resource, address)
api = Ours()\napi.add_resource(Note, '/a')\napi.add_own_resource(Note, '/b', endpoint='b')";
    check(&[("api.py", code)], &["GET /a login login_required", "GET /b login login_required"]);
}

#[test]
fn a_string_names_a_class_in_the_namespace_of_its_group() {
    let routes = "<?php Route::group(['namespace' => 'App\\Staff'], function () { Route::get('a', 'Notes@show'); });";
    let staff = "<?php class Notes { function __construct() { if (!auth()->check()) { abort(401); } } function show() {} }";
    check(
        &[
            ("app/Open/Notes.php", "<?php class Notes { function show() {} }"),
            ("app/Staff/Notes.php", staff),
            ("app/Open/web.php", routes),
        ],
        &["GET /a login auth"],
    );
}

#[test]
fn an_annotation_of_the_project_declares_and_opens_a_route() {
    let own = "@Anonymous @RequestMapping(method = RequestMethod.GET) @interface OpenGet {}";
    let rules = "class Rules { void chain(HttpSecurity http) { http.authorizeRequests().antMatchers(scan()).permitAll().anyRequest().authenticated(); } }";
    let shop = r#"@RequestMapping("/shop") class Shop { @OpenGet("/a") void a() {} @GetMapping("/b") void b() {} }"#;
    check(
        &[("OpenGet.java", own), ("Rules.java", rules), ("Shop.java", shop)],
        &["GET /shop/a open", "GET /shop/b login authenticated"],
    );
}
