package com.example.bookshop.api;

import com.example.bookshop.application.CatalogueService;
import java.util.List;
import org.springframework.web.bind.annotation.*;

@RestController
@RequestMapping("/api/v1/books")
public class BookController {
    private final CatalogueService catalogue;

    public BookController(CatalogueService catalogue) {
        this.catalogue = catalogue;
    }

    @GetMapping
    public List<String> list() {
        return catalogue.titles();
    }

    @GetMapping("/{isbn}")
    public String title(@PathVariable String isbn) {
        return catalogue.title(isbn);
    }
}
