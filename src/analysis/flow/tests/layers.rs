//! Input passes through the layers of an application.

use super::check;

#[test]
fn each_implementation_of_an_interface() {
    let controller = r#"@RestController class Web { Exporter exporter;
        @GetMapping("/a") void a(@RequestParam String name) {
            exporter.export(Job.builder().name(name).format("pdf").build()); // command path
            exporter.export(Job.builder().format(name).build());
        } }"#;
    check(&[
        ("Web.java", controller),
        ("Job.java", "@Builder @Data class Job { String name; String format; }"),
        ("Exporter.java", "interface Exporter { void export(Job job); }"),
        (
            "Shell.java",
            r#"class Shell implements Exporter { public void export(Job job) { Runtime.getRuntime().exec("pdf " + job.getName()); } }"#,
        ),
        (
            "Disk.java",
            "class Disk implements Exporter { public void export(Job job) { new FileWriter(job.getName()); } }",
        ),
    ]);
}

#[test]
fn go_s_interfaces_and_buffers() {
    let web = r#"package web
        import "net/http"
        type Store interface { Search(f Filter) error }
        type Filter struct { Sort string; Text string }
        type Server struct { store Store }
        func (s *Server) list(w http.ResponseWriter, r *http.Request) {
            q := r.URL.Query()
            s.store.Search(Filter{Sort: q.Get("sort")}) // sql
            s.store.Search(Filter{Text: q.Get("text")})
        }"#;
    let store = r#"package store
        import ("database/sql"; "fmt"; "strings")
        type Rows struct { db *sql.DB }
        func (r *Rows) Search(f web.Filter) error {
            var b strings.Builder
            b.WriteString("SELECT a FROM t WHERE b = ?")
            fmt.Fprintf(&b, " ORDER BY %s", f.Sort)
            _, err := r.db.Query(b.String(), f.Text)
            return err
        }"#;
    check(&[("web/a.go", web), ("store/a.go", store)]);
}

#[test]
fn injected_services_and_promises() {
    let controller = r#"import { Tools } from "./tools";
        @Controller("a") export class Web {
            constructor(private readonly tools: Tools) {}
            @Post() async a(@Body() body: { host: string }) {
                return this.tools.ping(body.host); // command
            }
        }"#;
    let service = r#"import { exec } from "node:child_process"; import { promisify } from "node:util";
        const run = promisify(exec);
        export class Tools { async ping(host: string) { return (await run(["ping", host].join(" "))).stdout; } }"#;
    check(&[
        ("web.ts", controller),
        ("tools/index.ts", "export * from './ping';"),
        ("tools/ping.ts", service),
    ]);
}

#[test]
fn a_helper_that_calls_a_closure() {
    let code = "<?php function with($value, $run) { return $run($value); }
        with($_GET['a'], function ($a) {
            system($a); // command
        });";
    check(&[("a.php", code)]);
}

#[test]
fn what_frameworks_provide() {
    let code = "import os
from fastapi import APIRouter, Depends
router = APIRouter()
def common(q: str, page: int): return q
@router.get('/a')
def view(q=Depends(common)):
    os.system(q) # command";
    check(&[("a.py", code)]);
    let code = "import os
from django.views import View
class Page(View):
    def get(self, request, **kwargs):
        os.system(kwargs['a']) # command
        open(self.kwargs['a'])";
    check(&[("a.py", code)]);
    let action = "'use server'; import { exec } from 'child_process';
        export async function run(name) {
            exec(name); // command
        }";
    let page = "import { exec } from 'child_process';
        export default async function Page(props) {
            exec((await props.searchParams).a); // command
        }";
    check(&[("app/actions.js", action), ("app/a/page.js", page)]);
}

#[test]
fn queries_that_mybatis_maps() {
    let controller = r#"@RestController class Web { OrderMapper orders;
        @GetMapping("/a") void a(@RequestParam String a) {
            orders.sorted("x", a); // sql
            orders.sorted(a, "x");
            orders.named(a); // sql
            orders.bound(a);
        } }"#;
    let mapper = r#"interface OrderMapper {
        List<Order> sorted(@Param("name") String name, @Param("sort") String column);
        @Select("select * from t where a = '${name}'") Order named(String name);
        @Select("select * from t where a = #{name}") Order bound(String name);
    }"#;
    let mapping = r#"<mapper namespace="OrderMapper">
        <sql id="order">ORDER BY ${sort}</sql>
        <!-- <select id="bound">${name}</select> -->
        <select id="sorted">SELECT * FROM t WHERE a = #{name} <include refid="order"/></select>
    </mapper>"#;
    check(&[
        ("Web.java", controller),
        ("OrderMapper.java", mapper),
        ("mappers/OrderMapper.xml", mapping),
    ]);
}

#[test]
fn the_keys_of_a_list_are_numbers() {
    let code = r#"<?php function find($all) { foreach ($all as $key => $value) DB::raw("a = :$key"); }
        find(explode(',', $_GET['a']));
        find($_GET); // sql"#;
    check(&[("a.php", code)]);
}

#[test]
fn what_a_constructor_makes_of_its_arguments() {
    let code = "import os
class Upload:
    def __init__(self, name): self.target = os.path.join('/srv', name)
    def drop(self): os.remove(self.target)
def view(request):
    Upload(request.GET['a']).drop() # path";
    check(&[("a.py", code)]);
}

#[test]
fn a_request_s_name_is_not_enough() {
    let code = "<?php foreach ($rows as $request) system($request['a']);
        function rest($request) { system($request['a']); } // command";
    check(&[("a.php", code)]);
    check(&[("a.js", "import request from '@/client'; eval(request.get('/a'));")]);
}
