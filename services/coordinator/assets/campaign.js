// One campaign: live figures while it runs, and its report's afterwards.

import { h } from "./dom.js";
import { findingName } from "./finding.js";
import { cancel } from "./orders.js";
import { appLink, badge, bar, counted, coverage, duration, empty, facts, number, outcome, rackLink, replayWords, screens, section, table, tile } from "./parts.js";

const PLOT = { width: 560, height: 170, left: 44, top: 10, bottom: 148 };

// `points` are [seconds, states, activities, crashes]. A dot marks each rise in crashes.
function curve(title, points, column, elapsedMs) {
  const end = Math.max(elapsedMs / 1000, points.at(-1)[0], 1);
  const most = Math.max(points.at(-1)[column], 1);
  const x = (seconds) => PLOT.left + ((PLOT.width - PLOT.left - 6) * seconds) / end;
  const y = (count) => PLOT.bottom - ((PLOT.bottom - PLOT.top) * count) / most;
  const path = `M${x(0)},${y(0)}${points.map((it) => `L${x(it[0])},${y(it[column])}`).join("")}H${x(end)}`;
  const found = points.filter((it, index) => it[3] > (points[index - 1]?.[3] ?? 0));
  return h("div.card.chart", h("h3", title), h(
    "svg", { viewBox: `0 0 ${PLOT.width} ${PLOT.height}`, role: "img", "aria-label": `${title} over time` },
    [0, most].map((count) => [h("line", { x1: x(0), x2: x(end), y1: y(count), y2: y(count) }), h("text.end", { x: PLOT.left - 8, y: y(count) + 4 }, number(count))]),
    h("text", { x: x(0), y: PLOT.height - 4 }, "0 s"), h("text.end", { x: x(end), y: PLOT.height - 4 }, duration(end * 1000)),
    h("path.area", { d: `${path}V${y(0)}Z` }), h("path.curve", { d: path }),
    found.map((it) => h("circle", { cx: x(it[0]), cy: y(it[column]), r: 4 })),
  ));
}

function reportedCrashes(id, crashes, standings) {
  const isNew = (it) => ["new", "regression"].includes(standings[it.folder]);
  return table(["Error", "Kind", "Times#", "Replay#"], crashes.toSorted((one, other) => isNew(other) - isNew(one)), findingName, (it) => [
    h("span.detail.wide", h("a", { href: `#/campaigns/${id}/${it.folder}` }, h("code", it.error)), standings[it.folder] && [" ", badge(standings[it.folder])], h("small", it.location ?? "")),
    it.kind, number(it.occurrences), replayWords(it.replay),
  ]);
}

function liveCrashes(titles, count) {
  const more = count > titles.length && h("li.none", `${number(count - titles.length)} more will be in the report.`);
  return h("ul.card.rows", titles.map((title) => h("li", h("code", title))), more);
}

function jvmResults({ code, unsupported }) {
  const share = (what) => `${number(code[`${what}_covered`])} of ${number(code[`${what}_total`])} ${what}`;
  return [
    "These results came from JVM phones, with no device.",
    code && ` Exploring covered ${share("methods")}${code.lines_total ? ` and ${share("lines")}` : ""}.`,
    unsupported > 0 && ` The report lists ${counted(unsupported, "unsupported call")}.`,
  ].filter(Boolean);
}

export function campaignView({ caller, campaign: it, growth, crash_titles, racks, summary, standings }) {
  const isOver = it.phase === "finished";
  const reason = summary?.verdict.could_not_explore?.reason;
  return [
    h("a.crumb", { href: "#/" }, "← Fleet"),
    h("div.heading", h("h1", it.package, outcome(it)), cancel(caller, it), summary && h("a.button.primary", { href: `report#${it.id}` }, "Open the report")),
    facts(h("code", it.id), `team ${it.team}`, it.build && appLink(it.team, it.package, `build ${it.build}`), it.jvm && "on JVM phones", `priority ${it.priority}`, `submitted ${duration(it.age_ms)} ago`),
    [it.note, reason, ...(summary?.warnings ?? [])].filter(Boolean).map((note) => h("p.note", note)),
    h(
      "dl.tiles",
      tile("Time", duration(it.elapsed_ms), !isOver && bar(it.progress)),
      tile("Steps", number(it.steps), !isOver && h("small", `on ${it.phones.leased} of ${counted(it.phones.max, "phone")}`)),
      tile("Screens", screens(it), h("small", counted(it.states, "state"))),
      tile("Activities", coverage(it.activities)),
      tile("Crashes", h(it.crashes ? "span.bad" : "span", number(it.crashes)), h("small", "distinct")),
    ),
    summary?.jvm && h("p.note", jvmResults(summary.jvm)),
    growth.length > 0 && section("Coverage", 0, h("div.pair", curve("States", growth, 1, it.elapsed_ms), curve("Activities", growth, 2, it.elapsed_ms)), h("small", "A dot marks new crashes.")),
    section("Crashes", it.crashes, !it.crashes ? empty(isOver ? "None was found." : "None so far.") : summary ? reportedCrashes(it.id, summary.crashes, standings) : liveCrashes(crash_titles, it.crashes)),
    summary?.findings && section("Other findings", summary.findings.length, reportedCrashes(it.id, summary.findings, standings)),
    summary?.history?.fixed.length > 0 && section("Fixed in this build", summary.history.fixed.length, liveCrashes(summary.history.fixed, 0)),
    Object.keys(racks).length > 0 && section("Racks", 0, h("ul.card.rows", Object.entries(racks).map(([host, phones]) => h("li", { "data-key": host }, rackLink(host), h("small", counted(phones, "phone")))))),
  ];
}
