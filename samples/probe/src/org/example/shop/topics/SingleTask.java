package org.example.shop.topics;

public final class SingleTask extends Tasks {}
