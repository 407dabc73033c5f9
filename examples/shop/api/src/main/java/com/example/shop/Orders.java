package com.example.shop;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;

class Orders {
    void markPaid(String order) throws SQLException {
        try (Connection connection = DriverManager.getConnection(System.getenv("DB_URL"))) {
            connection.createStatement().executeUpdate("UPDATE orders SET paid = 1 WHERE id = " + order);
        }
    }
}
