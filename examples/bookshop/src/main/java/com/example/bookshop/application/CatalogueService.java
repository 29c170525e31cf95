package com.example.bookshop.application;

import com.example.bookshop.domain.Book;
import com.example.bookshop.domain.BookRepository;
import java.util.List;
import org.springframework.stereotype.Service;

@Service
public class CatalogueService {
    private final BookRepository books;

    public CatalogueService(BookRepository books) {
        this.books = books;
    }

    public List<String> titles() {
        return books.findAll().stream().map(Book::getTitle).toList();
    }

    public String title(String isbn) {
        return books.findByIsbn(isbn).orElseThrow().getTitle();
    }
}
