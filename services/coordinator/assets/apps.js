// The apps that have a history, and one app's builds and findings.

import { h } from "./dom.js";
import { appLink, badge, counted, empty, facts, number, section, table, tile } from "./parts.js";

const PLOT = { width: 560, height: 170, left: 48, right: 10, top: 12, bottom: 146 };
const BUILDS_LISTED = 30;
const LABEL_CHARS = 24;

export function appsView({ apps }) {
  const row = (it) => [appLink(it.team, it.package), it.team];
  return [
    h("a.crumb", { href: "#/" }, "← Fleet"),
    h("h1", "Apps"),
    h("section", apps.length ? table(["App", "Team"], apps, (it) => `${it.team} ${it.package}`, row) : empty("No campaign has finished yet. Each app gets its history here.")),
  ];
}

// `value` gives a build's figure, or nothing if it has none. A dot marks the builds that `isMarked` picks.
function trend(title, builds, value, { unit = "", isMarked = () => false } = {}) {
  const points = builds.map((build, index) => [index, value(build), build]).filter(([, figure]) => figure !== undefined);
  const most = Math.max(...points.map(([, figure]) => figure), 1);
  const [start, end] = [PLOT.left, PLOT.width - PLOT.right];
  const x = (index) => (builds.length > 1 ? start + ((end - start) * index) / (builds.length - 1) : start);
  const y = (figure) => PLOT.bottom - ((PLOT.bottom - PLOT.top) * figure) / most;
  const path = `M${points.map(([index, figure]) => `${x(index)},${y(figure)}`).join("L")}${builds.length > 1 ? "" : `H${end}`}`;
  const label = ({ build }) => (build.length > LABEL_CHARS ? `${build.slice(0, LABEL_CHARS)}…` : build);
  return h("div.card.chart", h("h3", title), h(
    "svg", { viewBox: `0 0 ${PLOT.width} ${PLOT.height}`, role: "img", "aria-label": `${title}, from the first build to the latest` },
    [0, most].map((figure) => [h("line", { x1: start, x2: end, y1: y(figure), y2: y(figure) }), h("text.end", { x: start - 8, y: y(figure) + 4 }, `${number(figure)}${unit}`)]),
    h("text", { x: start, y: PLOT.height - 4 }, label(builds[0])),
    builds.length > 1 && h("text.end", { x: end, y: PLOT.height - 4 }, label(builds.at(-1))),
    h("path.curve", { d: path }),
    points.filter(([, , build]) => isMarked(build)).map(([index, figure]) => h("circle", { cx: x(index), cy: y(figure), r: 4 })),
  ));
}

// The percentage of lines, or of methods where the APK has no line numbers.
function codeCovered({ code }) {
  if (!code?.methods_total) return undefined;
  const share = code.lines_total ? code.lines_covered / code.lines_total : code.methods_covered / code.methods_total;
  return Math.round(share * 1000) / 10;
}

function pager(team, app, page, pages) {
  const link = (to, words) => h("a.button", { href: `#/apps/${team}/${app}/${to}` }, words);
  return pages > 1 && h("nav.pages", { "aria-label": "Pages of findings" }, page > 0 && link(Math.min(page, pages) - 1, "← Previous"),
    h("small", `Page ${number(page + 1)} of ${number(pages)}`), page + 1 < pages && link(page + 1, "Next →"));
}

export function appView({ team, package: app, builds, counts, findings, pages }, page) {
  const latest = builds.at(-1);
  const hasCode = builds.some((build) => codeCovered(build) !== undefined);
  const figure = (count, tone = "span") => h(count ? tone : "span.none", number(count));
  const buildRow = (it) => [
    [h("span.detail", it.build), h("small", new Date(it.first_campaign_unix_ms).toISOString().slice(0, 16).replace("T", " "), " UTC")],
    number(it.campaigns), number(it.screens), codeCovered(it) === undefined ? "–" : `${codeCovered(it)}%`,
    figure(it.open), figure(it.new, "strong.bad"), figure(it.regressions, "strong.bad"), figure(it.fixed),
  ];
  return [
    h("a.crumb", { href: "#/apps" }, "← Apps"),
    h("h1", app),
    facts(`team ${team}`, counted(builds.length, "build"), `the latest is ${latest.build}`),
    h(
      "dl.tiles",
      tile("Open findings", number(counts.open + counts.regressed), h("small", "no replay has shown them gone")),
      tile("Regressions", h(counts.regressed ? "span.bad" : "span", number(counts.regressed)), h("small", "fixed once, and open again")),
      tile("Fixed", number(counts.fixed), h("small", "their replays ran to the end")),
      tile("Screens", number(latest.screens), h("small", "in the latest build")),
    ),
    section("Trends", 0, h(
      "div.pair",
      trend("Open findings", builds, (it) => it.open, { isMarked: (it) => it.regressions > 0 }),
      trend("Screens reached", builds, (it) => it.screens),
      hasCode && trend("Code covered", builds, codeCovered, { unit: "%" }),
      hasCode && trend("Activities reached", builds, (it) => it.activities_visited),
    ), h("small", "A dot marks a build in which a finding came back.")),
    section("Findings", counts.open + counts.regressed + counts.fixed, !findings.length ? empty(pages ? "There is no such page." : "No campaign has found anything.") : table(["Finding", "Status", "History"], findings, (it) => it.signature, (it) => [
      h("span.detail.wide", h("code", it.title), h("small", it.kind)), badge(it.status), h("span.detail", it.story),
    ]), pager(team, app, page, pages)),
    section("Builds", builds.length, table(["Build", "Campaigns#", "Screens#", "Code#", "Open#", "New#", "Came back#", "Fixed#"], builds.slice(-BUILDS_LISTED).reverse(), (it) => it.build, buildRow),
      builds.length > BUILDS_LISTED && h("small", `These are the latest ${BUILDS_LISTED}. The command tapswarm history --json lists them all.`)),
  ];
}
