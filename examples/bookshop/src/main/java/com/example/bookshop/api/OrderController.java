package com.example.bookshop.api;

import com.example.bookshop.application.OrderService;
import com.example.bookshop.infrastructure.JpaPurchaseRepository;
import java.math.BigDecimal;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.*;

@RestController
@RequestMapping("/api/v1")
public class OrderController {
    public record OrderRequest(String isbn, int copies, String customer) {}

    private final OrderService orders;
    private final JpaPurchaseRepository purchases;

    public OrderController(OrderService orders, JpaPurchaseRepository purchases) {
        this.orders = orders;
        this.purchases = purchases;
    }

    @PostMapping("/createOrder")
    @ResponseStatus(HttpStatus.CREATED)
    public BigDecimal create(@RequestBody OrderRequest request) {
        return orders.place_order(request.isbn(), request.copies(), request.customer());
    }

    @DeleteMapping("/orders/{id}")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    public void cancel(@PathVariable Long id) {
        purchases.deleteById(id);
    }
}
