package com.example.bookshop.domain;

public interface PurchaseRepository {
    Purchase save(Purchase purchase);

    void deleteById(Long id);
}
