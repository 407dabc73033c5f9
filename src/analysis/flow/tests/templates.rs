//! Input and stored data reach what a template does not escape.

use super::*;

/// Each line that ends in `!` has a sure flow, in one that ends in `?` it is possible, and no other has one.
#[track_caller]
fn check_template(code: &[(&str, &str)], path: &str, template: &str) {
    let files = [code, &[(path, template)]].concat();
    let flows = flows_with(Catalogue::bundled(), &files).all;
    let steps = flows
        .iter()
        .filter_map(|it| Some((it.steps.iter().rfind(|it| it.place.path == path)?, it.is_sure)));
    let mut found: Vec<_> = steps.map(|(step, is_sure)| (step.place.line, is_sure)).collect();
    found.sort_unstable();
    found.dedup();
    let marked = (1..).zip(template.lines()).filter(|it| it.1.ends_with(['!', '?']));
    assert_eq!(found, Vec::from_iter(marked.map(|(line, text)| (line, text.ends_with('!')))));
}

const EXPRESS: (&str, &str) = (
    "a.js",
    "app.get('/a', (req, res) => {
    res.render('page', { q: req.query.q, items: [{ text: req.query.a }], title: 'Fixed' });
});",
);

#[test]
fn jinja_and_its_kin() {
    let template = r#"{{ q }} {{ title|safe }}
        {{ q|safe }}!
        {# {{ q|safe }} #} {% raw %}{{ q|safe }}{% endraw %}
        {{ q|e|safe }} {{ q|length|safe }}
        {{ ("<b>" ~ q) | upper | raw }}!
        {% for item in items %}{{ item.other|safe }}
        {{- item.text|default("-")|safe -}}!
        {% endfor %}{% autoescape false %}
        {{ q if title else "" }}!
        {% endautoescape %}<a title="{{ q }}" href="/find?q={{ q }}">
        <a href="{{ q }}">?
        <script>let a = {{ q|tojson }}, b = "{{ q }}";
        let c = {{ q }};!
        </script>{{ request.args.get("a")|safe }}!
        {% set copy = q %}{% macro bold(text, class="") %}
        <b>{{ text|safe }}</b>!
        {% endmacro %}{{ bold(copy) }}"#;
    for path in ["views/page.njk", "templates/page.html", "page.html.twig"] {
        check_template(&[EXPRESS], path, template);
    }
}

#[test]
fn one_template_gives_another_its_values() {
    let page = ("views/page.njk", "{% include 'parts/row.njk' with text=q %}");
    check_template(
        &[EXPRESS, page],
        "views/parts/row.njk",
        "{{ q|safe }}!\n{{ text|safe }}!\n{{ title|safe }}",
    );
    let page = ("views/page.ejs", "<%- include('parts/row', { text: q }) %>");
    check_template(&[EXPRESS, page], "views/parts/row.ejs", "<%- text %>!\n<%= text %>");
}

#[test]
fn ejs() {
    let template = "<%= q %><%- title %><%# q %>
        <%- locals.q %>!
        <% items.forEach(item => { // each %>
        <%- item.text %>!
        <% }) %><% if (q) { %>a<% } else { %>b<% } %>
        <script>let a = <%- JSON.stringify(items) %></script>!";
    check_template(&[EXPRESS], "views/page.ejs", template);
}

#[test]
fn handlebars() {
    let helpers = (
        "helpers.js",
        "const Handlebars = require('handlebars');
        Handlebars.registerHelper('bold', text => new Handlebars.SafeString(`<b>${text}</b>`));
        Handlebars.registerHelper('lower', text => text.toLowerCase());",
    );
    let template = "{{q}} {{{title}}} {{lower q}} {{!-- {{{q}}} --}}
        {{{q}}}!
        {{#each items}}{{{q}}}
        {{{this.text}}}!
        {{#if text}}{{& ../q}}{{/if}}!
        {{/each}}{{{text}}}
        {{bold (lower q)}}!";
    check_template(&[EXPRESS, helpers], "views/page.hbs", template);
}

#[test]
fn go() {
    let code = r#"package web
        import ("html/template"; "net/http")
        var funcs = template.FuncMap{"raw": func(text string) template.HTML { return template.HTML(text) }}
        func page(w http.ResponseWriter, r *http.Request) {
            pages.ExecuteTemplate(w, "page.html", map[string]any{"Q": r.FormValue("q"), "R": r.FormValue("r"), "S": r.FormValue("s"), "Title": "a"})
        }"#;
    let template = r#"{{define "body"}}{{.Q}} {{raw .Title}} <script>{{.Q}}</script>
        {{.Q | raw}}!
        {{with .Title}}{{raw .}}
        {{raw $.R}}!
        {{end}}{{$copy := printf "%s" .S}}
        {{raw $copy}}{{end}}!"#;
    check_template(&[("a.go", code)], "templates/page.html", template);
}

#[test]
fn blade() {
    let code = "<?php function page($request) { $q = $request->input('q');
        return view('shop.page', compact('q'))->with('items', [$q]); }";
    let template = r#"{{ $q }} {!! $title !!} {!! nl2br(e($q)) !!} {{-- {!! $q !!} --}} @{{ a }}
        {!! nl2br($q) !!}!
        @foreach (array_values($items) as $item) a@b.example
        {!! $item !!}!
        @endforeach @php $copy = $q; @endphp
        <a onclick="go('{{ $copy }}')">!
        {!! request('a') !!}!"#;
    check_template(&[("a.php", code)], "resources/views/shop/page.blade.php", template);
}

const SPRING: (&str, &str) = (
    "Web.java",
    r#"@Controller class Web {
    @GetMapping("/a") String a(@RequestParam String q, Model model) {
        model.addAttribute("q", q).addAttribute("items", List.of(q)).addAttribute("title", "a");
        return "page";
    } }"#,
);

#[test]
fn thymeleaf() {
    let template = r#"<p th:text="${q}" th:utext="${title}">[[${q}]]
        <p class="a"
           th:utext="|Results for ${q}|">!
        <li th:utext="${item}" th:each="item, state : ${items}">!
        [(${param.a})]!
        <p th:utext="${#strings.escapeXml(q)}">"#;
    check_template(&[SPRING], "src/main/resources/templates/page.html", template);
}

#[test]
fn jsp() {
    let template = r#"<%@ page contentType="text/html" %><%-- ${q} --%>${title} ${fn:escapeXml(q)}
        <c:out value="${q}"/> <c:if test="${q}"></c:if> ${empty q}
        ${q}!
        <c:forEach var="item" items="${items}">
        <c:out value="${item}" escapeXml="false"/>!
        </c:forEach><% String a = request.getParameter("a");
        if (a != null) { %>
        <%= a %>!
        <% } %>${param.b}!"#;
    check_template(&[SPRING], "WEB-INF/page.jsp", template);
}

const WRITER: (&str, &str) = (
    "server/comments.js",
    "app.post('/comments', async (req, res) => {
    await Comment.create({ body: req.body.text, html: sanitizeHtml(req.body.text), kind: 'plain' });
});",
);

#[test]
fn components_show_stored_data() {
    let vue = r#"<template><p v-html="comment.html" />
        <p v-html="clean"></p>
        <p v-html="$route.query.a"></p>!
        <li v-for="(comment, place) in comments">
        <p v-html="comment.body"></p>!
        </li></template>
        <script setup lang="ts">
        import DOMPurify from "dompurify";
        const { comments, first } = defineProps<{ comments: Comment[] }>();
        const clean = computed(() => DOMPurify.sanitize(first.body));
        </script>"#;
    check_template(&[WRITER], "Comments.vue", vue);
    let svelte = "<script>export let comments = load();</script>
        {#each comments as comment (comment.id)}{comment.body} {@html comment.kind}
        {@html comment.body}!
        {/each}";
    check_template(&[WRITER], "Comments.svelte", svelte);
    let jsx = "export function Comment({ comment }) { return <div>
        <p dangerouslySetInnerHTML={{ __html: comment.html }} />
        <p dangerouslySetInnerHTML={{ __html: comment.body }} />!
        </div>; }";
    check_template(&[WRITER], "Comment.jsx", jsx);
}

#[test]
fn a_stored_flow_shows_both_ends() {
    let views = "from django.shortcuts import render
def add(request):
    Review.objects.create(text=request.POST['a'], stars=1)
def show(request):
    return render(request, 'list.html', {'reviews': Review.objects.all()})";
    let template = "{% for review in reviews %}\n{{ review.text|safe }}{{ review.stars|safe }}";
    let steps = steps_in(&[("views.py", views), ("templates/list.html", template)]);
    assert_eq!(steps[..2], ["views.py:3 Read POST", "views.py:3 Stored create"]);
    assert_eq!(steps.last().unwrap(), "templates/list.html:2 Used unescaped_output");
}

#[test]
fn stored_data_passes_the_project_s_filters() {
    let views = "from django import forms
class ReviewForm(forms.ModelForm): pass
def add(request):
    form = ReviewForm(request.POST)
    if form.is_valid():
        review = form.save(commit=False)
        review.save()";
    let filters = "from django.utils.safestring import mark_safe
from django.utils.html import escape
@register.filter
def bold(text): return mark_safe(f'<b>{text}</b>')
@register.filter(name='plain')
def escaped(text): return mark_safe(escape(text))";
    let template = "{{ review.text|bold }}!\n{{ review.text|plain }}\n{{ site.footer|safe }}";
    check_template(
        &[("reviews/views.py", views), ("tags.py", filters)],
        "templates/review.html",
        template,
    );
}

#[test]
fn any_text_is_translated_line_for_line() {
    use crate::code::source::Engine::*;
    let pieces = [
        "{{",
        "}}",
        "{%",
        "%}",
        "{#",
        "<%",
        "<%-",
        "%>",
        "${",
        "}",
        "{!!",
        "!!}",
        "@php",
        "(",
        ")",
        "|",
        "\"",
        "'",
        " ",
        "\n",
        "é",
        "a.b",
        "<a ",
        ">",
        "<c:out value=",
        "<select id=",
        "th:utext=",
        "for a in ",
        "macro ",
        "#each ",
        "../",
        "[(",
        "=",
        ":",
        "?",
    ];
    let mut state = 1_u64;
    let mut piece = |_| {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1);
        pieces[(state >> 33) as usize % pieces.len()]
    };
    for _ in 0..2000 {
        let text: String = (0..30).map(&mut piece).collect();
        for engine in [Blade, Ejs, Go, Handlebars, Html, Jinja, Jsp, MyBatis, Thymeleaf] {
            assert!(
                translate(engine, &text).matches('\n').count() <= text.matches('\n').count(),
                "{text}"
            );
        }
    }
}
