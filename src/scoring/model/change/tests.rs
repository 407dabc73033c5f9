//! Edits as data, judged by the catalogue and the bundled change model. In each text, a line that
//! starts with `-` is only in the old file, and one that starts with `+` only in the new.

use super::ChangeModel;
use crate::analysis::flow::catalogue::Catalogue;
use crate::analysis::project::load::parse;
use crate::code::lang::language_of;
use crate::scoring::features::change::{Alone, Difference, Edit, Group, Pieces};
use crate::scoring::model::Model;

pub(crate) fn edit(path: &str, marked: &str) -> Edit {
    let language = language_of(path).unwrap();
    let side = |own: char, other: char| -> String {
        let lines = marked.lines().filter(|line| !line.starts_with(other));
        lines.flat_map(|line| [line.strip_prefix(own).unwrap_or(line), "\n"]).collect()
    };
    let texts = [side('-', '+'), side('+', '-')];
    let programs = texts.each_ref().map(|text| parse(language, text.as_bytes()).ok());
    Edit::new(Some(language), programs)
}

fn difference(edits: &[Edit]) -> Difference {
    Difference::of(&Pieces::of(edits, Catalogue::bundled()), &Alone)
}

/// Each clear loss is its old line, then the name that the catalogue knows or else `model`.
pub(crate) fn stops(model: &ChangeModel, files: &[(&str, &str)]) -> Vec<String> {
    let edits: Vec<_> = files.iter().map(|(path, marked)| edit(path, marked)).collect();
    let difference = difference(&edits);
    let reading = difference.done();
    let clear = model.losses(&reading).into_iter().filter(|loss| loss.is_clear);
    clear
        .map(|it| format!("{} {}", it.line, it.site.known.map_or("model", |it| &it.name)))
        .collect()
}

fn bundled() -> ChangeModel {
    Model::bundled().unwrap().change.unwrap()
}

#[track_caller]
fn check(files: &[(&str, &str)], expected: &[&str]) {
    assert_eq!(stops(&bundled(), files), expected);
}

#[test]
fn the_catalogue_names_a_lost_guard_or_escape() {
    let annotation =
        "class A {\n-@RolesAllowed(\"clerk\")\nvoid close(long id) { books.close(id); }\n}";
    check(&[("A.java", annotation)], &["2 RolesAllowed"]);
    let test = "<?php\n-if (!is_admin()) {\n-die();\n-}\nwipe($table);";
    check(&[("a.php", test)], &["2 is_admin"]);
    let escape = "<?php\n-echo '<b>' . htmlspecialchars($name);\n+echo '<b>' . $name;";
    check(&[("a.php", escape)], &["2 htmlspecialchars"]);
    let reassigned = "<?php\n-$name = basename($name);\nreadfile($name);";
    check(&[("a.php", reassigned)], &["2 basename"]);
    #[cfg(feature = "javascript")]
    check(
        &[("a.js", "-app.put('/a', ensureLoggedIn, save);\n+app.put('/a', save);")],
        &["1 ensureLoggedIn"],
    );
}

#[test]
fn the_model_finds_a_check_that_the_catalogue_does_not_know() {
    let path = "class A {
void extract(File folder, ZipEntry entry) throws IOException {
File file = new File(folder, entry.getName());
-if (!file.getCanonicalPath().startsWith(folder.getCanonicalPath())) throw new IOException();
write(file, entry);
}}";
    check(&[("A.java", path)], &["4 model"]);
    let difference = difference(&[edit("A.java", &path.replace("\n-", "\n+"))]);
    assert!(!bundled().suspects(&difference.done()) && bundled().suspects(&difference.undone()));
}

#[test]
fn a_defence_that_moves_is_not_lost() {
    let to_class =
        "+@RolesAllowed(\"clerk\")\nclass A {\n-@RolesAllowed(\"clerk\")\nvoid a() { b(); }\n}";
    check(&[("A.java", to_class)], &[]);
    let controller = "<?php\nfunction drop($it) {\n-$this->authorize('drop');\n$it->delete();\n}";
    check(&[("a.php", controller)], &["3 authorize"]);
    let to_helper = "<?php\n+function allow() { $this->authorize('drop'); }";
    check(&[("a.php", controller), ("b.php", to_helper)], &["3 authorize"]);
    let calling = controller.replace("\n$it->delete", "\n+allow();\n$it->delete");
    check(&[("a.php", &calling), ("b.php", to_helper)], &[]);
}

#[test]
fn a_defence_that_goes_with_what_it_protected_is_not_lost() {
    let function = "<?php\nfunction a() { one(); }\n-function b($it) {\n-check_permission('b');\n-echo escape($it);\n-}";
    check(&[("a.php", function)], &[]);
    #[cfg(feature = "javascript")]
    check(&[("a.js", "app.get('/a', isAdmin, a);\n-app.put('/b', isAdmin, b);")], &[]);
}

#[test]
fn ordinary_edits_pass() {
    check(&[("a.php", "<?php\nfunction a($it) {\n-log_line('here');\nreturn $it->total;\n}")], &[]);
    check(&[("a.php", "<?php\n-echo htmlspecialchars($a);\n+echo htmlspecialchars($title);")], &[]);
    check(&[("a.php", "<?php\n+if (!is_admin()) { die(); }\nwipe($table);")], &[]);
}

/// Stored models know a feature by its group's number and its token, so neither may ever change.
#[test]
fn tokens_keep_their_spelling() {
    let code = "<?php class Pot extends Base {
        function __construct($leaf,
        -   ...$rest
        ) {
        -   parent::__construct(...$rest);
        -   if (!$leaf && $a > 2 || can($leaf)) { throw new Cold('no: <b>'); } else { return; }
        -   foreach ($rest as $key => $cup) { switch ($cup) { case 1: break; } }
        -   try { $leaf = (int) escape($leaf[0]) . $this->size; } catch (Cold $cold) {}
        -   $open = $a ? ['lid' => false] : steep(fn() => null);
            brew($leaf);
        }
        -function steep($cup) { while ($cup) { $cup .= -1; } }
    }";
    let marked: String = code.lines().flat_map(|line| [line.trim_start(), "\n"]).collect();
    let difference = difference(&[edit("a.php", &marked)]);
    let sites = difference.done();
    let features = sites.iter().flat_map(|site| &site.features).filter(|it| it.group != Group::Net);
    let mut tokens = std::collections::BTreeMap::<_, std::collections::BTreeSet<_>>::new();
    features.for_each(|it| _ = tokens.entry(it.group as u8).or_default().insert(&*it.token));
    let lines = tokens.iter().map(|(group, tokens)| format!("{group}: {tokens:?}\n"));
    insta::assert_snapshot!(lines.collect::<String>());
}
