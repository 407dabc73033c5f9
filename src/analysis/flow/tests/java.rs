use super::check;

#[test]
fn servlets_and_jdbc() {
    check(&[(
        "A.java",
        r#"import java.sql.*;
        class A extends HttpServlet {
            void doGet(HttpServletRequest in, HttpServletResponse out, Connection link) {
                StringBuilder query = new StringBuilder("SELECT a FROM b");
                query.append(" WHERE c = '").append(in.getParameter("c")).append("'");
                link.createStatement().executeQuery(query.toString()); // sql
                PreparedStatement bound = link.prepareStatement("SELECT a FROM b WHERE c = ?");
                bound.setString(1, in.getParameter("c"));
                bound.executeQuery();
                PrintWriter page = out.getWriter();
                page.println(in.getHeader("Referer")); // html
                System.out.println(in.getParameter("c"));
                Runtime.getRuntime().exec("ping " + in.getParameter("host")); // command
                new ProcessBuilder("ping", in.getParameter("host")); // command-
                new ProcessBuilder(List.of("sh", "-c", in.getParameter("host"))); // command
                String mode = in.getParameter("mode");
                if ("a".equals(mode) || mode.equals("b")) out.sendRedirect(mode);
                out.sendRedirect(String.format("%s/x", mode)); // redirect
            }
        }"#,
    )]);
}

#[test]
fn spring_reaches_through_an_interface_and_a_bean() {
    check(&[
        (
            "web/Api.java",
            r#"import data.*;
            class Api {
                Store store;
                enum Order { UP, DOWN }
                @GetMapping("/a")
                Object list(String term, @RequestParam Order order, @RequestParam List<Long> ids, Principal who) {
                    store.search(term); // sql
                    store.search(order + "" + ids + who);
                    Filter filter = new Filter();
                    filter.setLabel(term);
                    store.filter(filter);
                    filter.setName(term);
                    return store.filter(filter); // sql
                }
                @PostMapping("/b")
                Object post(@RequestBody Filter filter) {
                    store.search("" + filter.getLimit());
                    return "redirect:" + filter.getName(); // redirect
                }
            }"#,
        ),
        (
            "data/Store.java",
            "interface Store { Object search(String term); Object filter(Filter by); }",
        ),
        (
            "data/Filter.java",
            "class Filter { String name; int limit;
            String getName() { return name; } int getLimit() { return limit; } }",
        ),
        (
            "data/SqlStore.java",
            r#"class SqlStore implements Store {
            JdbcTemplate jdbc;
            public Object search(String term) { return jdbc.queryForList("a " + term); }
            public Object filter(Filter by) { return search(by.getName()); }
        }"#,
        ),
    ]);
}

#[test]
fn archives_struts_and_xml() {
    check(&[(
        "A.java",
        r#"class A extends ActionSupport {
            String name, label;
            void setName(String name) { this.name = name; }
            void execute(ZipInputStream zip, File to) {
                new FileInputStream(new File(to, name)); // path
                new FileInputStream(new File(to, label));
                ZipEntry entry = zip.getNextEntry();
                new FileOutputStream(new File(to, entry.getName())); // path
                new ProcessBuilder(entry.getName());
                File file = new File(to, entry.getName());
                if (!file.getCanonicalPath().startsWith(to.getPath())) throw new IOException();
                new FileOutputStream(file); // path-
            }
            void read(HttpServletRequest request) {
                DocumentBuilderFactory.newInstance().newDocumentBuilder().parse(request.getInputStream()); // xml
            }
        }"#,
    )]);
}

#[test]
fn an_enum_inside_another_class_holds_no_text() {
    check(&[
        ("a/Pages.java", "class Pages { enum Name { A, B } }"),
        (
            "b/Api.java",
            "import a.Pages.Name; class Api { void f(@PathVariable Name name) { new FileReader(name.file()); } }",
        ),
    ]);
}

#[test]
fn fields_that_are_typed_or_validated() {
    check(&[(
        "A.java",
        r#"class A {
            record Job(String line, int tries, @Pattern(regexp = "[a-z]+") String tool) {}
            @Data class Form { String line; long size; }
            @PostMapping("/a") void run(@RequestBody Job job, @RequestBody Form form) {
                Runtime.getRuntime().exec(job.line()); // command
                Runtime.getRuntime().exec("a" + job.tries() + form.getSize());
                Runtime.getRuntime().exec(job.tool()); // command-
                Runtime.getRuntime().exec(form.getLine()); // command
            }
        }"#,
    )]);
}

#[test]
fn a_handlers_model_is_no_input() {
    let code = r#"@Controller class A {
        @PostMapping("/a") View a(@RequestParam Map<String, String> form, Map<String, ?> model) {
            new RedirectView((String) model.get("next"));
            return new RedirectView(form.get("next")); // redirect
        }
    }"#;
    check(&[("A.java", code)]);
}
