package org.example.shop;

public final class Typed extends RowScreen {}
