// Finished campaigns, the latest to end first.

import { h } from "./dom.js";
import { campaignCell, coverage, crashCount, duration, empty, number, outcome, screens, table } from "./parts.js";

export function finishedTable(campaigns, ifNone) {
  if (!campaigns.length) return empty(ifNone);
  return table(["App", "Result", "Ended#", "Took#", "Steps#", "Screens#", "Activities#", "Crashes#", "#"], campaigns, (it) => it.id, (it) => [
    campaignCell(it), outcome(it), `${duration(it.ended_ago_ms)} ago`, duration(it.elapsed_ms), number(it.steps), screens(it), coverage(it.activities), crashCount(it),
    it.verdict && h("a", { href: `report#${it.id}` }, "Report"),
  ]);
}

export function searchForm(words = "") {
  const box = { type: "search", name: "words", value: words, placeholder: "App, team, build, result or id", "aria-label": "Search finished campaigns" };
  return h("form.search", { role: "search", "data-address": "#/finished" }, h("input", box), h("button", "Search"));
}

export function finishedView({ finished, next }, query) {
  const words = query.get("words") ?? "";
  const link = (label, place) => h("a.button", { href: `#/finished?${new URLSearchParams({ words, ...place })}` }, label);
  const ifNone = next ? "None of these campaigns matches, but an older one may." : words ? "No finished campaign matches." : "No campaign has finished.";
  return [
    h("a.crumb", { href: "#/" }, "← Fleet"),
    h("h1", "Finished campaigns"),
    h("section", searchForm(words), finishedTable(finished, ifNone)),
    h("nav.pages", { "aria-label": "Pages of campaigns" }, query.has("after") && link("← Latest", {}), next && link("Older →", next)),
  ];
}
