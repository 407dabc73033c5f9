<?php
require_once __DIR__ . '/../lib/database.php';

function log_in(string $username, string $password): bool
{
    $result = mysqli_query(database(), "SELECT id, password FROM users WHERE name = '$username'");
    $user = mysqli_fetch_assoc($result);
    if (!$user || $user['password'] != md5($password)) {
        return false;
    }
    $_SESSION['user'] = $user['id'];
    setcookie('remember', md5($username . time()));
    return true;
}

session_start();
if (isset($_POST['username']) && log_in($_POST['username'], $_POST['password'])) {
    header('Location: ' . ($_GET['next'] ?? '/'));
    exit;
}
?>
<form method="post">
    <input name="username" value="<?= htmlspecialchars($_POST['username'] ?? '') ?>">
    <input name="password" type="password">
    <button>Log in</button>
</form>
