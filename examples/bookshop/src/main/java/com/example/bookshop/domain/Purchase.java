package com.example.bookshop.domain;

import com.example.bookshop.infrastructure.MailSender;
import jakarta.persistence.Entity;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.Id;
import jakarta.persistence.ManyToOne;
import java.math.BigDecimal;

@Entity
public class Purchase {
    @Id @GeneratedValue private Long id;
    @ManyToOne private Book book;
    private int copies;
    private String customer;

    protected Purchase() {}

    public Purchase(Book book, int copies, String customer) {
        this.book = book;
        this.copies = copies;
        this.customer = customer;
    }

    public BigDecimal total() {
        return book.getPrice().multiply(BigDecimal.valueOf(copies));
    }

    public void confirm(MailSender mail) {
        mail.send(customer, "You ordered " + book.getTitle());
    }
}
