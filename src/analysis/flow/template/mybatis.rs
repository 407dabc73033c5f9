//! MyBatis's mapping files. Each statement becomes a function of its parameters.

use std::sync::LazyLock;

use regex::Regex;

use super::Code;
use super::infix::{java_expression, variable};
use super::markup::{REST_OF_TAG, attribute, name_of};

const STATEMENTS: [&str; 5] = ["select", "insert", "update", "delete", "sql"];

/// The paths of the values that `${...}` joins into a query.
pub(in crate::analysis::flow) fn joined_names(query: &str) -> impl Iterator<Item = &str> {
    query.split("${").skip(1).filter_map(|it| it.split(['}', ',']).next()).map(str::trim)
}

pub(super) fn read(code: &mut Code) {
    static TAGS: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(&format!(r"(?s)<!--.*?(?:-->|\z)|\$\{{[^{{}}]*\}}|</?[a-z]{REST_OF_TAG}"))
            .expect("a test runs it")
    });
    // The statement's own variables, if one is open.
    let mut declared: Option<foldhash::HashSet<String>> = None;
    code.each_tag(&TAGS, |code, tag, _| {
        let (name, given) = (name_of(tag), |name| attribute(tag, name).unwrap_or(""));
        let Some(variables) = &mut declared else {
            if STATEMENTS.contains(&name) && !tag.ends_with("/>") {
                code.write(&format!("function {}(parameters) {{", variable(given("id"))));
                declared = Some(Default::default());
            }
            return;
        };
        let value = |path: &str| match path.split('.').next() {
            Some(first) if variables.contains(first) => java_expression(path),
            _ => java_expression(&format!("parameters.{path}")),
        };
        match name {
            _ if tag.starts_with('$') => {
                joined_names(tag).for_each(|it| code.write(&format!("joined_sql({});", value(it))))
            }
            "foreach" => {
                code.iterate(given("item"), &value(given("collection")));
                variables.insert(given("item").into());
            }
            "include" => code.write(&format!("{}(parameters);", variable(given("refid")))),
            _ if name.strip_prefix('/').is_some_and(|it| STATEMENTS.contains(&it)) => {
                code.write("}");
                declared = None;
            }
            _ => {}
        }
    });
}
