package org.example.shop.topics;

/** Up leads from here to Tasks, past whatever lies between. */
public final class Child extends Tasks {}
