package com.example.shop;

public record Product(String name, int cents) {}
