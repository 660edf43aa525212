// The graph's canvas: its camera, and the pointer and keys that move it.

const MAX_ZOOM = 18;
const GRAPH_COLORS = [
  "card",
  "ink",
  "accent",
  "bad",
  "good",
  "state",
  "edge",
  "bubble",
  "bubble-line",
  "route",
];

/** `onPick` gets the state that was clicked, or null. */
function startView(graph, onPick) {
  const canvas = byId("map");
  const context = canvas.getContext("2d");
  const camera = { x: 0, y: 0, zoom: 1 };
  const scene = {
    graph,
    bubbles: layOut(graph.states),
    camera,
    selected: null,
    hovered: null,
    found: null,
  };
  let leastZoom = 0;
  let isFrameDue = false;

  function redraw() {
    if (isFrameDue) return;
    isFrameDue = true;
    requestAnimationFrame(() => {
      isFrameDue = false;
      paintGraph(context, scene);
    });
  }

  function measure() {
    const style = getComputedStyle(canvas);
    scene.colors = Object.fromEntries(
      GRAPH_COLORS.map((name) => [name, style.getPropertyValue(`--${name}`)]),
    );
    [scene.width, scene.height] = [canvas.clientWidth, canvas.clientHeight];
    [canvas.width, canvas.height] = [
      scene.width * devicePixelRatio,
      scene.height * devicePixelRatio,
    ];
    context.scale(devicePixelRatio, devicePixelRatio);
  }

  /** `share` is how much of the canvas they may fill. */
  function frame(things, mostZoom, share = 0.75) {
    let [left, top, right, bottom] = [Infinity, Infinity, -Infinity, -Infinity];
    for (const { x, y, radius = 2 * STATE_SPACING } of things) {
      [left, right] = [Math.min(left, x - radius), Math.max(right, x + radius)];
      [top, bottom] = [Math.min(top, y - radius), Math.max(bottom, y + radius)];
    }
    const zoom = Math.min(
      mostZoom,
      (scene.width * share) / (right - left),
      (scene.height * share) / (bottom - top),
    );
    Object.assign(camera, { x: (left + right) / 2, y: (top + bottom) / 2, zoom });
    redraw();
  }

  function fit() {
    frame(scene.bubbles, 6, 0.9);
    leastZoom = camera.zoom / 2;
  }

  function pan(across, down) {
    camera.x -= across / camera.zoom;
    camera.y -= down / camera.zoom;
    redraw();
  }

  /** Keeps still what is at the given offset from the canvas's centre. */
  function zoomBy(factor, [across, down] = [0, 0]) {
    pan(-across, -down);
    camera.zoom = clamp(camera.zoom * factor, leastZoom, MAX_ZOOM);
    pan(across, down);
  }

  function nearest([across, down], reach) {
    const [x, y] = [camera.x + across / camera.zoom, camera.y + down / camera.zoom];
    let [best, least] = [null, reach ** 2];
    for (const state of graph.states) {
      const distance = (state.x - x) ** 2 + (state.y - y) ** 2;
      if (distance < least) [best, least] = [state, distance];
    }
    return best;
  }

  const offsetOf = (event) => [event.offsetX - scene.width / 2, event.offsetY - scene.height / 2];
  const stateUnder = (event) => nearest(offsetOf(event), Math.max(THUMBNAIL / 2, 12 / camera.zoom));

  function hover(state) {
    if (state === scene.hovered) return;
    scene.hovered = state;
    canvas.classList.toggle("over-state", Boolean(state));
    redraw();
  }

  const fingers = new Map();
  let travelled = 0;
  canvas.onpointerdown = (event) => {
    if (event.button !== 0) return;
    canvas.setPointerCapture(event.pointerId);
    fingers.set(event.pointerId, offsetOf(event));
    travelled = fingers.size > 1 ? Infinity : 0;
  };
  canvas.onpointermove = (event) => {
    const before = fingers.get(event.pointerId);
    if (!before) return hover(stateUnder(event));
    const now = offsetOf(event);
    const apart = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
    const other = [...fingers].find(([id]) => id !== event.pointerId)?.[1];
    if (other) zoomBy(Math.max(1, apart(now, other)) / Math.max(1, apart(before, other)), other);
    else pan(now[0] - before[0], now[1] - before[1]);
    travelled += apart(now, before);
    fingers.set(event.pointerId, now);
  };
  canvas.onpointerup = canvas.onpointercancel = (event) => fingers.delete(event.pointerId);
  canvas.onpointerleave = () => hover(null);
  canvas.onclick = (event) => {
    if (travelled < 6) onPick(stateUnder(event));
  };
  canvas.ondblclick = (event) => zoomBy(2.5, offsetOf(event));
  canvas.addEventListener(
    "wheel",
    (event) => {
      // Until the graph has the focus, the wheel scrolls the page past it.
      if (document.activeElement !== canvas && !event.ctrlKey) return;
      event.preventDefault();
      zoomBy(
        Math.exp(-clamp(event.deltaY * (event.ctrlKey ? 4 : 1), -120, 120) / 400),
        offsetOf(event),
      );
    },
    { passive: false },
  );

  const keys = {
    ArrowLeft: () => pan(60, 0),
    ArrowRight: () => pan(-60, 0),
    ArrowUp: () => pan(0, 60),
    ArrowDown: () => pan(0, -60),
    "+": () => zoomBy(1.6),
    "=": () => zoomBy(1.6),
    "-": () => zoomBy(1 / 1.6),
    0: fit,
    Enter: () => onPick(nearest([0, 0], Infinity)),
    Escape: () => onPick(null),
  };
  canvas.onkeydown = (event) => {
    if (!keys[event.key] || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    keys[event.key]();
  };
  byId("zoom-in").onclick = keys["+"];
  byId("zoom-out").onclick = keys["-"];
  byId("zoom-fit").onclick = fit;

  function refresh() {
    measure();
    paintGraph(context, scene);
  }
  measure();
  fit();
  paintGraph(context, scene);
  addEventListener("resize", refresh);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", refresh);

  return {
    /** `found` is a set of states to light up while none is selected, or null. */
    show(selected, found) {
      Object.assign(scene, { selected, found });
      redraw();
    },
    fit,
    frame: (states) => frame(states, 5),
    /** Someone who has zoomed in on screens stays there; otherwise the whole path comes into view. */
    reveal(state) {
      if (camera.zoom >= THUMBNAIL_ZOOM) Object.assign(camera, { x: state.x, y: state.y });
      else frame([state, ...(pathFromLaunch(state) ?? []).map((way) => way.from)], 1.6);
      redraw();
    },
  };
}
