package com.example.bookshop.infrastructure;

import com.example.bookshop.domain.Purchase;
import com.example.bookshop.domain.PurchaseRepository;
import org.springframework.data.repository.Repository;

public interface JpaPurchaseRepository extends Repository<Purchase, Long>, PurchaseRepository {}
