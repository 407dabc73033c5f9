<?php
require_once __DIR__ . '/../lib/database.php';

session_start();
if (!isset($_SESSION['user']) && $_GET['token'] != $_COOKIE['admin_token']) {
    header('Location: ' . $_GET['return_url']);
}

$action = $_REQUEST['action'];
if ($action == 'upload' && isset($_FILES['catalogue'])) {
    $filename = basename($_FILES['catalogue']['name']);
    $path = '../uploads/' . $_POST['folder'] . '/' . $filename;
    if (move_uploaded_file($_FILES['catalogue']['tmp_name'], $path)) {
        if (substr($filename, -4) == '.zip') {
            shell_exec("unzip -o $path -d ../uploads");
        }
        echo '<p>Uploaded <a href="' . $path . '">' . $filename . '</a></p>';
    }
} elseif ($action == 'fetch') {
    $curl = curl_init($_POST['url']);
    curl_setopt($curl, CURLOPT_RETURNTRANSFER, true);
    foreach (unserialize(curl_exec($curl)) as $product) {
        $sql = "INSERT INTO products (name, price) VALUES ('{$product['name']}', {$product['price']})";
        mysqli_query(database(), $sql);
    }
} elseif ($action == 'download') {
    $file = '../uploads/' . $_GET['file'];
    header('Content-Type: application/octet-stream');
    header('Content-Disposition: attachment; filename=' . $_GET['file']);
    readfile($file);
    exit;
} elseif ($action == 'delete') {
    mysqli_query(database(), 'DELETE FROM imports WHERE id = ' . $_GET['id']);
    unlink('../uploads/' . $_GET['file']);
}
?>
<form method="post" enctype="multipart/form-data" action="<?php echo $_SERVER['PHP_SELF']; ?>">
    <input type="hidden" name="action" value="upload">
    <input type="text" name="folder" value="<?php echo $_GET['folder']; ?>">
    <input type="file" name="catalogue">
    <input type="submit" value="Import">
</form>
