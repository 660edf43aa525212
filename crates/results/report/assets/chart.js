// The chart of coverage over time.

const TIME_TICKS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600].map(
  (s) => s * 1000,
);

function shape(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

/** The smallest of 1, 2, 5, 10, 20… that is at least `least`. */
function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(Math.max(1, least)));
  return power * [1, 2, 5, 10].find((factor) => factor * power >= least);
}

/** Runs of points between the pauses in exploring. A pause is no plateau, so it gets no curve. */
function stretches(points) {
  const runs = [[]];
  for (const point of points) {
    if (data.pauses.some(([from, to]) => point.at_ms > from && point.at_ms <= to)) runs.push([]);
    runs.at(-1).push(point);
  }
  return runs.filter((run) => run.length > 1);
}

function startChart() {
  const chart = byId("chart");
  const start = Object.fromEntries(Object.keys(data.coverage[0]).map((key) => [key, 0]));
  const points = [start, ...data.coverage];
  const last = points.at(-1);
  const end = Math.max(1, last.at_ms);
  const crashes = data.crashes.filter((found) => found.is_crash);
  const cursor = shape("line", { class: "cursor", visibility: "hidden" });
  let measure = "states";
  let shown = points.length - 1;
  let x = null;

  function readOut(index) {
    shown = clamp(index, 0, points.length - 1);
    const [point, before] = [points[shown], points[shown - 1]?.at_ms ?? Infinity];
    const time = `After ${duration(point.at_ms)}: `;
    const figures = [
      counted(point.states, "state"),
      counted(point.screens, "screen"),
      counted(point.activities, "activity", "activities"),
      counted(point.crashes, "crash", "crashes"),
      counted(point.steps, "step"),
      ...(last.methods ? [counted(point.methods, "method")] : []),
      ...(last.lines ? [counted(point.lines, "line")] : []),
    ].join(" · ");
    const found = crashes.filter((it) => it.first_ms > before && it.first_ms <= point.at_ms);
    const link = ({ name, error }) => [" · ", element("a", { className: "link", href: `#crash-${name}` }, shortClass(error))];
    byId("readout").replaceChildren(element("strong", {}, time), figures, ...found.slice(0, 3).flatMap(link));
    Object.assign(chart, { ariaValueMin: 0, ariaValueMax: end, ariaValueNow: point.at_ms, ariaValueText: time + figures });
    for (const name of ["x1", "x2"]) cursor.setAttribute(name, x(point.at_ms));
    cursor.setAttribute("visibility", point === last ? "hidden" : "visible");
  }

  function draw() {
    const { width, height } = chart.getBoundingClientRect();
    const step = roundStep(last[measure] / 5);
    const most = Math.max(1, Math.ceil(last[measure] / step)) * step;
    const [left, right, top, bottom] = [14 + 7 * number(most).length, width - 10, 16, height - 26];
    x = (ms) => left + ((right - left) * ms) / end;
    const y = (value) => bottom - ((bottom - top) * value) / most;
    const parts = [];
    for (const [from, to] of data.pauses) {
      const span = Math.max(0, x(to) - x(from));
      const label = span > 110 ? "Replaying crashes" : span > 56 ? "Replays" : "";
      parts.push(
        shape("rect", { class: "pause", x: x(from), y: top, width: span, height: bottom - top }, shape("title", {}, "The phones replayed crashes, and did not explore")),
        shape("text", { x: x(from) + span / 2, y: bottom - 14, "text-anchor": "middle" }, label),
      );
    }
    for (let value = 0; value <= most; value += step) {
      parts.push(shape("line", { class: "grid", x1: left, x2: right, y1: y(value), y2: y(value) }));
      parts.push(
        shape("text", { x: left - 8, y: y(value) + 4, "text-anchor": "end" }, number(value)),
      );
    }
    const leastTick = end / Math.max(2, (right - left) / 90);
    const tick = TIME_TICKS.find((ms) => ms >= leastTick) ?? roundStep(leastTick / 3.6e6) * 3.6e6;
    for (let ms = 0; ms <= end; ms += tick) {
      const anchor = x(ms) > width - 36 ? "end" : "middle";
      parts.push(shape("text", { x: x(ms), y: height - 6, "text-anchor": anchor }, duration(ms)));
    }
    // Replays can find crashes, so that curve goes on through them.
    for (const run of measure === "crashes" ? [points] : stretches(points)) {
      const curve = `M${run.map((point) => `${x(point.at_ms)},${y(point[measure])}`).join("L")}`;
      parts.push(
        shape("path", { class: "area", d: `${curve}V${bottom}H${x(run[0].at_ms)}Z` }),
        shape("path", { class: "curve", d: curve }),
      );
    }
    cursor.setAttribute("y1", top);
    cursor.setAttribute("y2", bottom);
    const dots = crashes.map((crash) => {
      const title = shape("title", {}, `${crash.error}, first after ${duration(crash.first_ms)}`);
      const dot = shape("circle", { class: "found", cx: x(crash.first_ms), cy: bottom, r: 5 }, title);
      dot.onclick = () => goToPlace(`#crash-${crash.name}`);
      return dot;
    });
    chart.replaceChildren(...parts, cursor, ...dots);
    readOut(shown);
  }

  chart.onpointerdown = chart.onpointermove = ({ clientX }) => {
    const across = clientX - chart.getBoundingClientRect().left;
    const distances = points.map((point) => Math.abs(x(point.at_ms) - across));
    readOut(distances.indexOf(Math.min(...distances)));
  };
  chart.onkeydown = (event) => {
    const moves = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1, PageDown: -10, PageUp: 10, Home: -Infinity, End: Infinity };
    if (!moves[event.key] || event.altKey) return;
    event.preventDefault();
    readOut(shown + moves[event.key]);
  };

  const choices = [...byId("measures").children];
  for (const choice of choices) {
    choice.onclick = () => {
      measure = choice.value;
      for (const other of choices) other.ariaPressed = String(other === choice);
      draw();
    };
  }
  // Where code is measured, it says most about how far exploring got.
  choices.find((choice) => choice.value === "methods")?.click();
  draw();
  addEventListener("resize", draw);
}
