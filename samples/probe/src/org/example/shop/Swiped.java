package org.example.shop;

public final class Swiped extends RowScreen {}
