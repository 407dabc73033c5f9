//! Writes docs/catalogue.md, the page of what the bundled catalogue covers.

use super::entry::Names;
use super::{COMMON, Framework, parse};
use crate::analysis::flow::kind::{Kind, Kinds};
use crate::code::lang::{Language, languages};

const PATH: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/catalogue.md");
const COMMAND: &str = "UPDATE_DOCS=1 cargo test --lib catalogue";

fn page() -> String {
    let mut page = format!(
        "# The catalogue\n\n\
         Look here to see whether [`flows`](flows.md) and [`routes`](routes.md) know your framework or\n\
         library. If they do not, you can [describe it yourself](frameworks.md). In the names below,\n\
         `{{a,b}}` stands for each of `a` and `b`, and `*.name` for a member of any object. `<name>` is a\n\
         type that several classes share, which a row called 'The type' defines.\n\n\
         The page is generated from `catalogue/*.toml` by `{COMMAND}`.\n"
    );
    let of_family = |dialects: &[&Language]| {
        let mut titles: Vec<_> = dialects.iter().map(|it| it.title).collect();
        titles.dedup();
        (titles.join(" and "), dialects[0].catalogue)
    };
    for (title, text) in
        languages::families().map(of_family).chain([("Every language".into(), COMMON)])
    {
        page += &format!("\n## {title}\n");
        page.extend(parse(text).iter().map(section));
    }
    page
}

fn section(framework: &Framework) -> String {
    let mut rows: Vec<(String, Vec<String>)> = Vec::new();
    let mut add = |role: &str, lists: &[&Names]| {
        let names = lists.iter().flat_map(|names| &names.written);
        let names = names.map(|name| format!("`{}`", name.replace('|', "\\|")));
        match rows.iter_mut().find(|(known, _)| known == role) {
            Some((_, known)) => known.extend(names),
            None => rows.push((role.into(), names.collect())),
        }
    };
    let possibly = |is_possible: bool| if is_possible { " (never sure)" } else { "" };
    for it in &framework.types {
        add(&format!("The type `{}`", it.name), &[&it.is]);
    }
    for it in &framework.sources {
        let what = if it.stored { "Stored data" } else { "Input" };
        let role = format!("{what}{}{}", of_kinds(it.kinds), possibly(it.possible));
        add(&role, &[&it.reads, &it.fills, &it.annotations, &it.setters]);
    }
    add("Words in the names of columns that hold no text", &[&framework.scalar_columns]);
    for it in &framework.sinks {
        add(&format!("Sinks for {}{}", it.kind.name(), possibly(it.possible)), &[&it.calls]);
    }
    for it in &framework.sanitisers {
        add(&format!("Sanitisers{}", of_kinds(it.kinds)), &[&it.calls]);
        let role = match it.kinds {
            Kinds::NONE => "Words that show that a call is no sanitiser".into(),
            kinds => format!("Words in the names of sanitisers{}", of_kinds(kinds)),
        };
        add(&role, &[&it.words]);
    }
    for it in &framework.checks {
        add(&format!("Checks{}", of_kinds(it.kinds)), &[&it.calls, &it.annotations]);
        add("Words in the names of checks", &[&it.words]);
    }
    for it in &framework.settings {
        add(&format!("Settings for {}", it.protection), &[&it.names]);
    }
    for it in &framework.routes {
        add("Routes", &[&it.annotations, &it.calls, &it.functions]);
    }
    for it in &framework.filters {
        add("Rules for addresses", &[&it.matchers, &it.pairs, &it.rules]);
        add("Filters", &[&it.installs, &it.classes, &it.files, &it.globals, &it.defaults]);
        add("Prefixes of every route", &[&it.prefixes]);
    }
    for it in &framework.guards {
        add("Words in the names of guards", &[&it.words, &it.middleware, &it.refusals]);
        add("Words that mark a route as open", &[&it.open, &it.open_routes]);
    }
    let rows = rows.iter().filter(|(_, names)| !names.is_empty());
    let rows: String =
        rows.map(|(role, names)| format!("| {role} | {} |\n", names.join(", "))).collect();
    format!("\n### {}\n\n| Role | Names |\n|---|---|\n{rows}", framework.name)
}

fn of_kinds(kinds: Kinds) -> String {
    let names: Vec<_> = Kind::ALL.into_iter().filter(|&it| kinds.has(it)).map(Kind::name).collect();
    if kinds == Kinds::ALL { String::new() } else { format!(" for {}", names.join(", ")) }
}

#[test]
fn the_page_is_current() {
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(PATH, page()).unwrap();
    }
    // A checkout on Windows may have changed the line ends.
    let committed = std::fs::read_to_string(PATH).unwrap().replace("\r\n", "\n");
    assert!(committed == page(), "run `{COMMAND}`");
}
