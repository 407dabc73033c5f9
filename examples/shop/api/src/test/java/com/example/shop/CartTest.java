package com.example.shop;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

class CartTest {
    @Test
    void smallOrdersPayShipping() {
        Cart cart = new Cart();
        cart.add(new Product("Pencil", 110));
        assertEquals(600, cart.totalCents());
    }
}
