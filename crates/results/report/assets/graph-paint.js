// Paints one frame of the graph. The nearer the camera, the more detail, so a frame's work is bounded.

const STATE_RADIUS = 6;
// A wireframe's longer side, in the graph's units, and the zoom from which wireframes show.
const THUMBNAIL = 25;
const THUMBNAIL_ZOOM = 2.6;
const MAX_WAYS_DRAWN = 500;
const MAX_LABELS = 70;

function paintGraph(context, scene) {
  const { graph, bubbles, camera, width, height, colors, selected, hovered, found } = scene;
  const { zoom } = camera;
  const x = (thing) => (thing.x - camera.x) * zoom + width / 2;
  const y = (thing) => (thing.y - camera.y) * zoom + height / 2;
  const isVisible = (thing, reach) =>
    Math.abs(thing.x - camera.x) - reach < width / 2 / zoom &&
    Math.abs(thing.y - camera.y) - reach < height / 2 / zoom;
  const isNear = zoom >= THUMBNAIL_ZOOM;
  const radius = clamp(STATE_RADIUS * zoom, 0.8, 9);
  const visibleBubbles = bubbles.filter((bubble) => isVisible(bubble, bubble.radius));
  const visible = visibleBubbles
    .flatMap((bubble) => bubble.states)
    .filter((state) => isVisible(state, THUMBNAIL));
  const path = (selected && pathFromLaunch(selected)) ?? [];
  const related =
    selected &&
    [...selected.waysIn, ...selected.waysOut, ...path].flatMap((way) => [way.from, way.to]);
  const lit = selected ? new Set([selected, ...related]) : found;

  function circle(thing, size) {
    context.moveTo(x(thing) + size, y(thing));
    context.arc(x(thing), y(thing), size, 0, 2 * Math.PI);
  }

  /** Half the width and height that a state takes on the canvas. */
  function extent(state) {
    if (!isNear || !state.wireframe) return [radius, radius];
    const [across, down] = state.wireframe;
    const scale = (THUMBNAIL * zoom) / Math.max(across, down) / 2;
    return [across * scale, down * scale];
  }

  function paintWays(ways, color, lineWidth, alpha, hasArrows) {
    Object.assign(context, { strokeStyle: color, fillStyle: color, lineWidth, globalAlpha: alpha });
    // One stroke each: a single path of many crossing lines is far slower to rasterise.
    for (const { from, to } of ways) {
      const angle = Math.atan2(to.y - from.y, to.x - from.x);
      const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
      const [across, down] = extent(to);
      const short = hasArrows ? Math.min(across / Math.abs(cos), down / Math.abs(sin)) + 2 : 0;
      // Kept to one side, so that the way back does not hide the way there.
      const side = hasArrows ? Math.min(3, radius / 2) : 0;
      const [endX, endY] = [x(to) - short * cos - side * sin, y(to) - short * sin + side * cos];
      context.beginPath();
      context.moveTo(x(from) - side * sin, y(from) + side * cos);
      context.lineTo(endX - lineWidth * cos, endY - lineWidth * sin);
      context.stroke();
      if (hasArrows) paintArrowhead(context, endX, endY, angle, 5 + 2 * lineWidth);
    }
    context.globalAlpha = 1;
  }

  function paintBackgroundWays() {
    const shown = new Set(visible);
    let ways = graph.ways.filter((way) => shown.has(way.from) || shown.has(way.to));
    if (ways.length > MAX_WAYS_DRAWN / 5)
      ways = ways.filter((way) => shown.has(way.from) && shown.has(way.to));
    if (ways.length > MAX_WAYS_DRAWN) ways = ways.filter((way) => way.to.arrival === way);
    if (ways.length > MAX_WAYS_DRAWN * 2)
      ways = ways.filter((way) => way.to === way.to.bubble.states[0]);
    const alpha = clamp(6 / Math.sqrt(ways.length), 0.18, 0.7) * (lit ? 0.4 : 1);
    paintWays(ways.slice(0, MAX_WAYS_DRAWN * 3), colors.edge, 1, alpha, zoom > 0.9);
  }

  function paintState(state) {
    const [atX, atY] = [x(state), y(state)];
    const isLit = lit?.has(state);
    const mark = state.crashes.length ? colors.bad : state.launch ? colors.good : null;
    context.globalAlpha = lit && !isLit ? (isNear ? 0.5 : 0.3) : 1;
    if (isNear && state.wireframe) {
      const [across, down] = extent(state);
      const scale = (2 * across) / state.wireframe[0];
      context.save();
      context.transform(scale, 0, 0, scale, atX - across, atY - down);
      paintWireframe(context, state.wireframe, scale);
      context.restore();
      const isChosen = state === selected || state === hovered;
      context.strokeStyle = mark ?? (isChosen ? colors.accent : colors.edge);
      context.lineWidth = isChosen ? 4 : mark ? 2.5 : 1;
      context.strokeRect(atX - across, atY - down, 2 * across, 2 * down);
      return;
    }
    const size = Math.max(radius, mark || isLit ? clamp(width / 250, 2, 3) : 0);
    context.fillStyle = mark ?? (isLit ? colors.accent : colors.state);
    context.beginPath();
    if (state.crashes.length) {
      const reach = size * 1.45;
      context.moveTo(atX - reach, atY);
      context.lineTo(atX, atY - reach);
      context.lineTo(atX + reach, atY);
      context.lineTo(atX, atY + reach);
    } else if (state.launch) {
      context.rect(atX - size - 1, atY - size - 1, 2 * size + 2, 2 * size + 2);
    } else {
      circle(state, size);
    }
    context.fill();
    if (state === selected || state === hovered) {
      Object.assign(context, { strokeStyle: colors.ink, lineWidth: 2 });
      context.beginPath();
      circle(state, size + 5);
      context.stroke();
    }
  }

  const labels = [];
  /** Earlier labels win their place. */
  function label(text, atX, atY, isStrong) {
    context.font = `${isStrong ? 600 : 400} 12px ${FONT}`;
    const half = context.measureText(text).width / 2 + 5;
    if (isStrong) atX = clamp(atX, half, width - half);
    if (
      labels.some(
        (other) => Math.abs(other.x - atX) < other.half + half && Math.abs(other.y - atY) < 19,
      )
    )
      return;
    labels.push({ x: atX, y: atY, half });
    context.beginPath();
    context.roundRect(atX - half, atY - 9, 2 * half, 18, 5);
    Object.assign(context, {
      fillStyle: isStrong ? colors.ink : colors.card,
      globalAlpha: isStrong ? 1 : 0.8,
    });
    context.fill();
    Object.assign(context, { fillStyle: isStrong ? colors.card : colors.ink, globalAlpha: 1 });
    context.fillText(text, atX, atY + 0.5);
  }

  function paintLabels() {
    Object.assign(context, { textAlign: "center", textBaseline: "middle" });
    for (const state of [hovered, selected]) {
      if (!state || !isVisible(state, 0)) continue;
      const text = shorten(
        state === selected ? state.bubble.name : `${state.bubble.name}: ${stateTitle(state)}`,
        48,
      );
      label(text, x(state), y(state) - extent(state)[1] - 20, true);
    }
    // From afar only the lit or the largest get a name, or names would cover the map.
    const candidates = visibleBubbles.filter(
      (bubble) => !lit || zoom > 1 || bubble.states.some((state) => lit.has(state)),
    );
    const named = candidates.filter(
      (bubble, rank) => rank < (lit ? 20 : 10) || bubble.radius * zoom > 17,
    );
    for (const bubble of named.slice(0, MAX_LABELS)) {
      const name = shorten(bubble.name.replace(/(.)Activity$/, "$1"), 28);
      label(name, x(bubble), y(bubble) - bubble.radius * zoom - 2, false);
    }
  }

  context.save();
  context.clearRect(0, 0, width, height);
  Object.assign(context, {
    fillStyle: colors.bubble,
    strokeStyle: colors["bubble-line"],
    lineWidth: 1,
  });
  for (const bubble of visibleBubbles) {
    context.beginPath();
    circle(bubble, bubble.radius * zoom);
    context.fill();
    context.stroke();
  }
  paintBackgroundWays();
  if (selected) {
    paintWays(selected.waysIn.slice(0, MAX_WAYS_DRAWN), colors.edge, 1.25, 0.8, true);
    paintWays(selected.waysOut.slice(0, MAX_WAYS_DRAWN), colors.accent, 1.5, 0.9, true);
    paintWays(path, colors.route, 2.5, 1, true);
  }
  const standsOut = (state) => state.launch || state.crashes.length > 0 || lit?.has(state);
  visible.filter((state) => !standsOut(state)).forEach(paintState);
  visible.filter(standsOut).forEach(paintState);
  context.globalAlpha = 1;
  paintLabels();
  context.restore();
}
