package org.example.ledger;

import java.time.LocalDate;

record Expense(long id, String title, long cents, Category category, LocalDate date) {}
