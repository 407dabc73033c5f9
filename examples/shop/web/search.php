<?php
require_once __DIR__ . '/lib/database.php';
require_once __DIR__ . '/lib/Price.php';

$term = $_GET['q'] ?? '';
$order = $_GET['order'] ?? 'name';
$statement = database()->prepare("SELECT name, cents FROM products WHERE name LIKE ? ORDER BY $order");
$statement->execute(["%$term%"]);

echo '<h1>Results for ' . htmlspecialchars($term) . '</h1>';
foreach ($statement->get_result() as $row) {
    echo '<li>' . $row['name'] . ': ' . (new Price($row['cents']))->format() . '</li>';
}
