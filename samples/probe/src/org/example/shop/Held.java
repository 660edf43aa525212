package org.example.shop;

public final class Held extends RowScreen {}
