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

function startChart() {
  const chart = byId("chart");
  const start = Object.fromEntries(Object.keys(data.coverage[0]).map((key) => [key, 0]));
  const points = [start, ...data.coverage];
  const last = points.at(-1);
  const end = Math.max(1, last.at_ms);
  let measure = "states";

  function readOut(point) {
    const figures = [
      counted(point.states, "state"),
      counted(point.screens, "screen"),
      counted(point.activities, "activity", "activities"),
      counted(point.crashes, "crash", "crashes"),
      counted(point.steps, "step"),
      ...(last.methods ? [counted(point.methods, "method")] : []),
      ...(last.lines ? [counted(point.lines, "line")] : []),
    ];
    byId("readout").replaceChildren(
      element("strong", {}, `After ${duration(point.at_ms)}: `),
      figures.join(" · "),
    );
  }

  function draw() {
    const { width, height } = chart.getBoundingClientRect();
    const step = roundStep(last[measure] / 5);
    const most = Math.max(1, Math.ceil(last[measure] / step)) * step;
    const [left, right, top, bottom] = [14 + 7 * number(most).length, width - 10, 16, height - 26];
    const x = (ms) => left + ((right - left) * ms) / end;
    const y = (value) => bottom - ((bottom - top) * value) / most;
    const parts = [];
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
    const curve = `M${points.map((point) => `${x(point.at_ms)},${y(point[measure])}`).join("L")}`;
    const cursor = shape("line", { class: "cursor", y1: top, y2: bottom, visibility: "hidden" });
    parts.push(
      shape("path", { class: "area", d: `${curve}V${bottom}Z` }),
      shape("path", { class: "curve", d: curve }),
      cursor,
    );
    for (const crash of data.crashes.filter((found) => found.is_crash)) {
      const dot = shape("circle", { class: "found", cx: x(crash.first_ms), cy: bottom, r: 4 });
      const title = shape("title", {}, `${crash.error}, first after ${duration(crash.first_ms)}`);
      parts.push(shape("a", { href: `#crash-${crash.name}`, tabindex: -1 }, title, dot));
    }
    chart.replaceChildren(...parts);
    chart.ariaLabel = `${number(last[measure])} ${measure} after ${duration(end)}`;
    chart.onpointermove = (event) => {
      const distance = (point) =>
        Math.abs(x(point.at_ms) - (event.clientX - chart.getBoundingClientRect().left));
      const nearest = points.reduce((best, point) =>
        distance(point) < distance(best) ? point : best,
      );
      for (const name of ["x1", "x2"]) cursor.setAttribute(name, x(nearest.at_ms));
      cursor.setAttribute("visibility", "visible");
      readOut(nearest);
    };
    chart.onpointerleave = () => {
      cursor.setAttribute("visibility", "hidden");
      readOut(last);
    };
  }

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
  readOut(last);
  draw();
  addEventListener("resize", draw);
}
