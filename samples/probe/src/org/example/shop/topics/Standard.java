package org.example.shop.topics;

public final class Standard extends Tasks {}
