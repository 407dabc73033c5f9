use super::check;

#[test]
fn a_sanitiser_clears_only_its_own_kinds() {
    check(&[(
        "a.php",
        r#"<?php
        $a = htmlspecialchars($_GET['a']);
        echo $a;
        system("ls $a"); // command
        system('ls ' . escapeshellarg($_GET['a']));
        mysqli_query($link, 'SELECT a FROM b WHERE c = ' . (int) $_GET['a']);
        echo str_replace('<', '', $_GET['a']); // html-
        echo my_escape($_GET['a']);
        `ping {$_POST['host']}`; // command
        ?> <?= $_GET['b'] // html
        ?>"#,
    )]);
}

#[test]
fn branches_join_and_loops_settle() {
    check(&[(
        "a.php",
        r#"<?php
        $a = $_GET['a'];
        if ($a == "") $a = "ls";
        system($a); // command
        $b = $_GET['b'];
        if ($debug) { $b = 'x'; } else { $b = 'y'; }
        system($b);
        $c = $d = '';
        while (more()) {
            system($c); // command
            $c = $d;
            $d = $_GET['d'];
        }
        foreach ($_POST as $key => $value) {
            $rows[] = "$key = '$value'";
        }
        $pdo->exec('UPDATE t SET ' . implode(',', $rows)); // sql"#,
    )]);
}

#[test]
fn an_allow_list_clears_and_another_check_makes_doubtful() {
    check(&[(
        "a.php",
        r#"<?php
        if (!in_array($_GET['a'], ['x', 'y'])) exit;
        include $_GET['a'];
        include $_GET['b']; // path
        $c = strtolower($_GET['c']);
        if ($c != 'x' && $c != 'y') $c = 'x';
        include $c;
        if (!preg_match('/^\w+/', $_GET['d'])) die('no');
        include $_GET['d']; // path
        switch ($_GET['e']) { case 'x': case 'y': include $_GET['e']; break; }
        include $_GET['e']; // path
        if (isset($_GET['f']) && file_exists($_GET['f'])) include $_GET['f']; // path
        $_GET['g'] = intval($_GET['g']);
        include $_GET['g'];
        include $pages[$_GET['h']];"#,
    )]);
}

#[test]
fn a_constant_host_clears_addresses() {
    check(&[(
        "a.php",
        r#"<?php
        header('Location: ' . $_GET['a']); // redirect
        header('Location: /list.php?page=' . $_GET['a']);
        header('X-Name: ' . $_GET['a']);
        curl_setopt($c, CURLOPT_URL, $_GET['a']); // request
        curl_setopt($c, CURLOPT_URL, sprintf('https://example.com/%s', $_GET['a']));
        curl_setopt($c, CURLOPT_URL, 'https://example.com' . $_GET['a']); // request?
        curl_setopt($c, CURLOPT_POSTFIELDS, $_GET['a']);"#,
    )]);
}

#[test]
fn wrappers_are_found_by_their_summaries() {
    check(&[
        (
            "lib/input.php",
            "<?php function param($name) { return $_REQUEST[$name]; }
            function number($name) { return (int) $_REQUEST[$name]; }",
        ),
        (
            "lib/Store.php",
            r#"<?php class Store {
            private PDO $link;
            function find(array $by) { return $this->link->query("SELECT a FROM b WHERE c = '{$by['name']}'"); }
            function byId(int $id) { return $this->link->query("SELECT a FROM b WHERE c = $id"); }
        }"#,
        ),
        (
            "page.php",
            "<?php $store = new Store();
            $store->find(['name' => param('n')]); // sql
            $store->find(['name' => 'x', 'note' => param('n')]);
            $store->find(['name' => number('n')]);
            $store->byId(param('n'));",
        ),
    ]);
}

#[test]
fn frameworks() {
    check(&[
        (
            "app/Files.php",
            r#"<?php use Illuminate\Http\Request;
            class Files {
                function show(Request $r, $name) {
                    DB::select("select a from b where c = '{$r->term}'"); // sql
                    DB::select('select a from b where c = ?', [$r->input('term')]);
                    return redirect(request('to')); // redirect
                }
                function get($name) { return response()->download(storage_path($name)); }
            }"#,
        ),
        ("routes.php", "<?php Route::get('/files/{name}', [Files::class, 'get']); // path-"),
        (
            "symfony.php",
            r#"<?php class Pages extends AbstractController {
                #[Route('/{page}/{id}')]
                function show(string $page, int $id, Request $request) {
                    readfile("/pages/$id/" . $request->query->getInt('v'));
                    return $this->file("/pages/$page"); // path-
                }
            }"#,
        ),
        (
            "wordpress.php",
            r#"<?php function rows() { global $wpdb;
                $wpdb->query($wpdb->prepare('DELETE FROM a WHERE b = %s', $_GET['b']));
                $wpdb->query('DELETE FROM a WHERE b = ' . sanitize_text_field($_GET['b'])); // sql
                move_uploaded_file($_FILES['f']['tmp_name'], '/up/' . $_FILES['f']['name']); // path
                unlink($_FILES['f']['tmp_name']);
            }"#,
        ),
    ]);
}

#[test]
fn variables_reach_an_included_script() {
    check(&[
        (
            "index.php",
            "<?php $name = $_GET['name']; $page = (int) $_GET['page'];
            include __DIR__ . '/views/title.php'; // html
            include 'views/pager.php';",
        ),
        ("views/title.php", "<h1><?= $name ?></h1>"),
        ("views/pager.php", "<?php $name = 'next'; echo $name, $page;"),
        (
            "old.php",
            "<?php extract($_POST);
            system($tool); // command?
            system(filter_input(INPUT_GET, 'n', FILTER_VALIDATE_INT));",
        ),
    ]);
}

#[test]
fn what_is_only_guessed_is_not_sure() {
    check(&[(
        "a.php",
        r#"<?php
        class Index { function saveAll($name, $rows) { unlink($name); } }
        function drop($item, $field) { unlink($item->$field); }
        $item->name = $_GET['name'];
        drop($item, 'image'); // path?
        $names[] = $_GET['name'];
        unlink($names[$n]); // path
        $store->saveAll($_GET['name'], []); // path
        $store->saveAll($_GET['name']);"#,
    )]);
}

#[test]
fn a_content_type_holds_only_where_it_is_sent() {
    let page = r#"<?php
        if ($_GET['as'] == 'csv') {
            header('Content-Type: text/csv');
            echo $_GET['a'];
            exit;
        }
        echo $_GET['b']; // html"#;
    let either = r#"<?php
        if ($json) header('Content-Type: application/json');
        echo $_GET['a']; // html?"#;
    let json = r#"<?php
        header('Content-Type: application/json');
        if ($a) { echo $_GET['a']; }"#;
    check(&[("page.php", page), ("either.php", either), ("json.php", json)]);
}
