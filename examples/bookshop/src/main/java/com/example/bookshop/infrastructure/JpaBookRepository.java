package com.example.bookshop.infrastructure;

import com.example.bookshop.domain.Book;
import com.example.bookshop.domain.BookRepository;
import org.springframework.data.repository.Repository;

public interface JpaBookRepository extends Repository<Book, String>, BookRepository {}
