//! Which files are templates, and for which engine.

use super::is_one_of;
use crate::code::lang::{Language, language_by_extension};
use crate::support::path::{extension_of, folder_of};

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum Engine {
    Angular,
    Blade,
    Chameleon,
    Ejs,
    Erb,
    FreeMarker,
    Go,
    Haml,
    Handlebars,
    /// HTML in a folder for templates. The path does not say whether Django, Jinja, Go or another
    /// engine reads it.
    Html,
    Jelly,
    Jinja,
    Jsf,
    Jsp,
    Latte,
    Liquid,
    Mako,
    Mustache,
    MyBatis,
    Nunjucks,
    Pebble,
    Pug,
    Razor,
    Smarty,
    Svelte,
    Thymeleaf,
    Twig,
    Velocity,
    Volt,
    Vue,
}

/// Each engine, its name, and the extensions that only it uses.
const ENGINES: &[(Engine, &str, &str)] = &[
    (Engine::Angular, "Angular", ""),
    (Engine::Blade, "Blade", ""),
    (Engine::Chameleon, "Chameleon", "zpt"),
    (Engine::Ejs, "EJS", "ejs"),
    (Engine::Erb, "ERB", "erb rhtml"),
    (Engine::FreeMarker, "FreeMarker", "ftl ftlh ftlx"),
    (Engine::Go, "Go", "tmpl gotmpl gohtml"),
    (Engine::Haml, "Haml", "haml"),
    (Engine::Handlebars, "Handlebars", "hbs handlebars"),
    (Engine::Html, "HTML", ""),
    (Engine::Jelly, "Jelly", "jelly"),
    (Engine::Jinja, "Jinja", "jinja jinja2 j2"),
    (Engine::Jsf, "JSF", ""),
    (Engine::Jsp, "JSP", "jsp jspx jspf tag tagx"),
    (Engine::Latte, "Latte", "latte"),
    (Engine::Liquid, "Liquid", "liquid"),
    (Engine::Mako, "Mako", "mako"),
    (Engine::Mustache, "Mustache", "mustache"),
    (Engine::MyBatis, "MyBatis", ""),
    (Engine::Nunjucks, "Nunjucks", "njk nunjucks"),
    (Engine::Pebble, "Pebble", "peb pebble"),
    (Engine::Pug, "Pug", "pug jade"),
    (Engine::Razor, "Razor", "cshtml razor"),
    (Engine::Smarty, "Smarty", "tpl smarty"),
    (Engine::Svelte, "Svelte", "svelte"),
    (Engine::Thymeleaf, "Thymeleaf", ""),
    (Engine::Twig, "Twig", "twig"),
    (Engine::Velocity, "Velocity", "vm vtl"),
    (Engine::Volt, "Volt", "volt"),
    (Engine::Vue, "Vue", "vue"),
];

const TEMPLATE_FOLDERS: &str = "templates template tpl tmpl views view layouts partials themes \
    _layouts _includes";

impl Engine {
    /// The language into which its templates are translated, if riskrank follows input through them.
    pub(crate) fn host(self) -> Option<&'static Language> {
        use Engine::*;
        language_by_extension(match self {
            Blade => "php",
            Jsp => "java",
            Ejs | Go | Handlebars | Html | Jinja | Mustache | MyBatis | Nunjucks | Pebble
            | Thymeleaf | Twig => "js",
            _ => return None,
        })
    }

    pub(crate) fn name(self) -> &'static str {
        ENGINES.iter().find(|(engine, ..)| *engine == self).map_or("", |(_, name, _)| name)
    }
}

/// The engine whose template a file is, going by its path. Blade's are also read as PHP.
pub(crate) fn template_engine(path: &str) -> Option<Engine> {
    let extension = extension_of(path).filter(|extension| !extension.is_empty())?;
    let is = |extensions| is_one_of(extensions, extension);
    let lies_in = |names| folder_of(path).split('/').any(|folder| is_one_of(names, folder));
    let inner = extension_of(&path[..path.len() - extension.len() - 1]).unwrap_or("");
    if is("php") {
        is_one_of("blade", inner).then_some(Engine::Blade)
    } else if is("xhtml") && lies_in("webapp WEB-INF META-INF") {
        Some(Engine::Jsf)
    } else if is("xml") {
        let is_named = ["Mapper.", "Dao.", "DAO."].iter().any(|it| path.contains(it));
        (is_named || lies_in("mapper mappers mybatis sqlmap")).then_some(Engine::MyBatis)
    } else if is("pt") {
        // PyTorch's models end so too.
        lies_in(TEMPLATE_FOLDERS).then_some(Engine::Chameleon)
    } else if !is("html htm xhtml") {
        ENGINES.iter().find(|(.., extensions)| is(extensions)).map(|&(engine, ..)| engine)
    } else if inner == "component" {
        Some(Engine::Angular)
    } else if path.contains("src/main/resources/templates/") {
        Some(Engine::Thymeleaf)
    } else if lies_in("jinja2") {
        Some(Engine::Jinja)
    } else {
        (lies_in(TEMPLATE_FOLDERS) || is_one_of("tpl tmpl", inner)).then_some(Engine::Html)
    }
}

#[test]
fn engines_by_path() {
    for (path, name) in [
        ("cart/show.html.twig", "Twig"),
        ("cart/SHOW.TPL", "Smarty"),
        ("views/show.ejs", "EJS"),
        ("show.vm", "Velocity"),
        ("show.html.j2", "Jinja"),
        ("cart/templates/cart/show.html", "HTML"),
        ("shop/src/main/resources/templates/show.html", "Thymeleaf"),
        ("src/app/cart.component.html", "Angular"),
        ("views/show.blade.php", "Blade"),
        ("views/show.php", ""),
        ("site/index.html", ""),
        ("resources/mappers/Order.xml", "MyBatis"),
        ("pom.xml", ""),
        ("models/weights.pt", ""),
        ("a.twig/README", ""),
        ("odd.", ""),
    ] {
        assert_eq!(template_engine(path).map_or("", Engine::name), name, "{path}");
    }
}
