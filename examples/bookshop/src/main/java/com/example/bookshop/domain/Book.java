package com.example.bookshop.domain;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import java.math.BigDecimal;

@Entity
public class Book {
    @Id private String isbn;
    private String title;
    private BigDecimal price;
    private int stock;

    /** Takes copies out of stock, or refuses when there are too few. */
    public void reserve(int copies) {
        if (copies > stock) {
            throw new IllegalStateException("Out of stock: " + title);
        }
        stock -= copies;
    }

    public String getTitle() {
        return title;
    }

    public BigDecimal getPrice() {
        return price;
    }
}
