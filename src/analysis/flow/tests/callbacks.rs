//! Functions that a library calls, and schemas that limit a value.

use super::check;

#[test]
fn php_callbacks_get_the_input() {
    let code = r#"<?php
        function run($c) { system($c); }
        array_map('run', $_GET['a']); // command
        call_user_func('run', $_GET['a']); // command
        array_map(fn ($c) => system($c), $_GET['a']); // command
        system(implode(' ', array_map('trim', $_GET['a']))); // command
        system(implode(' ', array_map('intval', $_GET['a'])));
        $posts->when($_GET['q'], fn ($b, $q) => $b->whereRaw("a like '$q'")); // sql
        $posts->when($_GET['q'], fn ($b, $q) => $b->whereRaw('a like ?', [$q]));"#;
    check(&[("a.php", code)]);
}

#[test]
#[cfg(feature = "python")]
fn a_task_gets_its_arguments() {
    let code = "import asyncio, os, shlex\nfrom flask import request
def pull(branch):
    os.system('git pull ' + branch)
def sync(tasks):
    tasks.add_task(pull, request.args['b']) # command
    asyncio.to_thread(pull, request.args['c']) # command
    tasks.add_task(pull, shlex.quote(request.args['d']))";
    check(&[("a.py", code)]);
}

#[test]
fn a_method_reference_gets_each_element() {
    let code = r#"import java.util.*; import javax.servlet.http.*;
        class Page {
            static Process run(String c) { return Runtime.getRuntime().exec(c); }
            void get(HttpServletRequest request) {
                Optional.ofNullable(request.getParameter("c")).map(Page::run); // command
                Optional.of("date").map(Page::run);
            }
        }"#;
    check(&[("Page.java", code)]);
}

#[test]
#[cfg(feature = "javascript")]
fn a_schema_leaves_a_flow_possible() {
    let code = "const fastify = require('fastify')();
        fastify.get('/a', { schema: { query: { sort: { enum: ['id'] } } } }, async (request) => {
            eval(request.query.sort);
            eval(request.query.other); // code
        });
        fastify.get('/b', async (request) => {
            eval(request.query.sort); // code
            const { url } = Link.parse(request.body);
            fetch(url); // request?
        });";
    check(&[("a.js", code)]);
}

#[test]
#[cfg(feature = "go")]
fn a_tag_or_a_root_leaves_a_flow_possible() {
    let code = r#"package web
        import ("os"; "path/filepath"; "github.com/gin-gonic/gin")
        type Query struct {
            Kind string `form:"kind" binding:"required,oneof=a b"`
            Name string `form:"name" binding:"required"`
        }
        func Get(c *gin.Context) {
            var q Query
            c.ShouldBindQuery(&q)
            os.Open(q.Kind) // path-
            os.Open(q.Name) // path
            os.Open(filepath.Join("/srv", filepath.Clean("/" + c.Query("f")))) // path-
            os.Open(filepath.Join("/srv", filepath.Clean(c.Query("g")))) // path
        }"#;
    check(&[("a.go", code)]);
}

#[test]
fn a_map_that_is_given_a_map_ends() {
    let code = r#"import javax.servlet.http.*;
        class Page {
            void get(HttpServletRequest request) {
                String name = request.getParameter("c");
                name.map(name::map);
                Runtime.getRuntime().exec(name); // command
            }
        }"#;
    check(&[("Page.java", code)]);
}
