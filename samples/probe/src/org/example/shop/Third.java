package org.example.shop;

public final class Third extends RowScreen {}
