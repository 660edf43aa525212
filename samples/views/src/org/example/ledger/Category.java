package org.example.ledger;

enum Category {
  FOOD(R.string.food, R.color.food),
  TRAVEL(R.string.travel, R.color.travel),
  HOME(R.string.home, R.color.home),
  FUN(R.string.fun, R.color.fun);

  final int label;
  final int colour;

  Category(int label, int colour) {
    this.label = label;
    this.colour = colour;
  }
}
