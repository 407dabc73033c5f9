package com.example.shop;

import java.util.ArrayList;
import java.util.List;

public class Cart {
    private static final int FREE_SHIPPING_CENTS = 5000;
    private static final int SHIPPING_CENTS = 490;

    private final List<Product> products = new ArrayList<>();

    public void add(Product product) {
        products.add(product);
    }

    public int totalCents() {
        int total = 0;
        for (Product product : products) {
            total += product.cents();
        }
        return total == 0 || total >= FREE_SHIPPING_CENTS ? total : total + SHIPPING_CENTS;
    }
}
