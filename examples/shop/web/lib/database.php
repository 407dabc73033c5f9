<?php

function database(): mysqli
{
    static $connection;
    return $connection ??= new mysqli(getenv('DB_HOST'), getenv('DB_USER'), getenv('DB_PASSWORD'), 'shop');
}
