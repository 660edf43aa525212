package org.example.shop.topics;

public final class SingleTop extends Tasks {}
