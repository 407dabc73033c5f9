//! Data from a database that reaches a page, and markup that a function returns.

use super::{Catalogue, check, flows_with};

#[test]
fn a_row_reaches_a_page_unless_it_is_escaped_or_a_number() {
    let code = r#"<?php $row = mysqli_fetch_assoc($result);
        echo "<td>" . $row['title']; // html-
        echo str_replace("\n", "<br>", $row['body']); // html-
        echo htmlspecialchars($row['title']);
        echo $row['user_id'];
        system($row['title']);
        foreach ($pdo->query("SELECT * FROM notes")->fetchAll() as $note) {
            echo $note->text; // html-
            echo $note->createdAt;
        }"#;
    check(&[("a.php", code)]);
    assert!(!flows_with(Catalogue::bundled(), &[("a.php", code)]).has_input);
}

#[test]
fn a_row_is_followed_from_the_function_that_loads_it() {
    check(&[
        ("notes.py", "def load_note(cursor):\n    return cursor.fetchone()"),
        (
            "page.py",
            "from notes import load_note\ndef row(cursor):\n    note = load_note(cursor)\n    \
             return '<td>' + note['text'] # html-",
        ),
    ]);
}

#[test]
fn returned_markup_is_a_sink_only_where_no_page_is_seen() {
    let code = r#"<?php
        function cell($text) { return "<td>$text</td>"; }
        function table($text) { return "<table>" . cell($text); }
        $view->body = table($_GET['a']); // html?
        echo table($_GET['b']); // html
        $view->body = cell(htmlspecialchars($_GET['c']));
        function plain() { return "Hello " . $_GET['d']; }"#;
    check(&[("a.php", code)]);
    assert_eq!(flows_with(Catalogue::bundled(), &[("a.php", code)]).all.len(), 2);
}

#[test]
fn input_is_followed_through_wrappers_of_wrappers() {
    check(&[
        ("a.php", "<?php function raw_value($k) { return $_GET[$k]; }"),
        (
            "b.php",
            "<?php function text_value() { $v = call_user_func_array('raw_value', func_get_args()); return $v; }",
        ),
        ("c.php", "<?php function page_name() { return trim(text_value('page')); }"),
        ("d.php", "<?php system(page_name()); // command"),
    ]);
}

#[test]
fn a_common_method_gives_input_where_its_class_is_named() {
    let others: Vec<_> = (0..12)
        .map(|it| (format!("c{it}.php"), format!("<?php class C{it} {{ function get() {{}} }}")))
        .collect();
    let mut files: Vec<_> = others.iter().map(|(path, text)| (&**path, &**text)).collect();
    files.extend([
        ("form.php", "<?php class Form { function get($k) { return $_POST[$k]; } }"),
        ("use.php", "<?php function f(Form $a) { system($a->get('x')); } // command"),
    ]);
    check(&files);
}

#[test]
fn a_field_is_a_source_if_a_request_writes_it() {
    let write = r#"<?php $title = $db->real_escape_string($_POST['title']);
        $db->query("INSERT INTO notes (title) VALUES ('$title')");"#;
    let show = r#"<?php $note = $db->query("SELECT * FROM notes")->fetch_assoc();
        echo $note['title']; // html
        echo $note['owner']; // html-"#;
    let other = r#"<?php $film = $db->query("SELECT * FROM films")->fetch_assoc();
        echo $film['title']; // html~"#;
    check(&[("add.php", write), ("show.php", show), ("other.php", other)]);
}
