package com.example.bookshop.application;

import com.example.bookshop.domain.*;
import java.math.BigDecimal;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

@Service
public class OrderService {
    private final BookRepository books;
    private final PurchaseRepository purchases;

    public OrderService(BookRepository books, PurchaseRepository purchases) {
        this.books = books;
        this.purchases = purchases;
    }

    /** Reserves the stock, saves the order and returns its price. */
    @Transactional
    public BigDecimal place_order(String isbn, int copies, String customer) {
        Book book = books.findByIsbn(isbn).orElseThrow();
        book.reserve(copies);
        return purchases.save(new Purchase(book, copies, customer)).total();
    }
}
