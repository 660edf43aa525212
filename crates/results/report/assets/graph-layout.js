// Places the states, in one pass and the same way every time. A simulation of forces would take
// seconds at thousands of states and still give a hairball.
//
// Each activity is a bubble that holds its states on a sunflower spiral. Bubbles are packed outwards
// from the launch, and all that was first reached through one activity shares its direction.

const STATE_SPACING = 20;
const BUBBLE_GAP = 16;
const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));
const CELL = 128;

/** `states` are in breadth-first order, so the bubbles are too. */
function bubblesOf(states) {
  const bubbles = new Map();
  // An app that has one activity gets a bubble for each screen instead.
  const isByScreen = new Set(states.map((state) => state.activity).filter(Boolean)).size <= 1;
  for (const state of states) {
    const key = isByScreen ? state.screen : state.activity;
    if (!bubbles.has(key)) {
      const parent = state.arrival?.from.bubble;
      const bubble = { name: isByScreen ? key : activityName(key), states: [], children: [], parent };
      parent?.children.push(bubble);
      bubbles.set(key, bubble);
    }
    state.bubble = bubbles.get(key);
    state.bubble.states.push(state);
  }
  for (const bubble of bubbles.values()) {
    const count = bubble.states.length;
    bubble.radius = STATE_SPACING * (count === 1 ? 1 : Math.sqrt(count) + 0.8);
  }
  return [...bubbles.values()];
}

/** Shares the full circle among the bubbles by their areas, in depth-first order. */
function aim(bubbles) {
  const area = (bubble) => (bubble.radius + BUBBLE_GAP) ** 2;
  const total = bubbles.slice(1).reduce((sum, bubble) => sum + area(bubble), 1);
  const stack = bubbles.filter((bubble) => !bubble.parent).reverse();
  let swept = 0;
  while (stack.length) {
    const bubble = stack.pop();
    const share = bubble === bubbles[0] ? 0 : area(bubble) / total;
    bubble.angle = 2 * Math.PI * (swept + share / 2);
    swept += share;
    for (const child of bubble.children.toReversed()) stack.push(child);
  }
}

function pack(bubbles) {
  const grid = new Map();
  function someCell(x, y, reach, test) {
    for (let column = Math.floor((x - reach) / CELL); column * CELL <= x + reach; column++) {
      for (let row = Math.floor((y - reach) / CELL); row * CELL <= y + reach; row++) {
        if (test(column * 65536 + row)) return true;
      }
    }
    return false;
  }
  function tryAt(bubble, distance, angle) {
    // Wider than tall, like the canvas.
    const [x, y] = [1.3 * distance * Math.cos(angle), distance * Math.sin(angle)];
    const reach = bubble.radius + BUBBLE_GAP;
    const overlaps = (other) =>
      (other.x - x) ** 2 + (other.y - y) ** 2 < (other.radius + reach) ** 2;
    if (someCell(x, y, reach, (cell) => grid.get(cell)?.some(overlaps))) return false;
    Object.assign(bubble, { x, y, distance });
    someCell(x, y, bubble.radius, (cell) => {
      if (!grid.has(cell)) grid.set(cell, []);
      grid.get(cell).push(bubble);
    });
    return true;
  }
  for (const bubble of bubbles) {
    let distance = (bubble.parent?.distance ?? 0) * 0.7;
    const fits = (sidestep) =>
      tryAt(bubble, distance, bubble.angle + (sidestep * bubble.radius) / (distance + 1));
    while (![0, 1, -1, 2, -2].some(fits)) distance += Math.max(bubble.radius / 4, distance / 60);
  }
}

/** Gives each state its `x` and `y`, and returns the bubbles, largest first. */
function layOut(states) {
  const bubbles = bubblesOf(states);
  aim(bubbles);
  pack(bubbles);
  for (const bubble of bubbles) {
    bubble.states.forEach((state, index) => {
      const distance = bubble.states.length === 1 ? 0 : STATE_SPACING * Math.sqrt(index + 0.6);
      state.x = bubble.x + distance * Math.cos(index * GOLDEN_ANGLE);
      state.y = bubble.y + distance * Math.sin(index * GOLDEN_ANGLE);
    });
  }
  return bubbles.sort((a, b) => b.radius - a.radius);
}
