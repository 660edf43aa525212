// What the views are made of.

import { h } from "./dom.js";

export const PHONE_STATES = ["leased", "idle", "drained", "quarantined", "offline"];

export const number = (count) => count.toLocaleString("en");
export const counted = (count, one, many = `${one}s`) => `${number(count)} ${count === 1 ? one : many}`;
export const badge = (word) => h(`span.badge.${word}`, word);
export const empty = (words) => h("p.empty.card", words);
export const facts = (...items) => h("ul.facts", items.flat().filter(Boolean).map((item) => h("li", item)));
export const section = (title, count, ...content) => h("section", { "data-key": title }, h("h2", title, count > 0 && h("small", number(count))), content);
export const tile = (name, figure, more) => h("div.card", h("dt", name), h("dd", h("span.figure", figure), more));
export const bar = (share) => h("progress", { "aria-label": "Progress", max: 1, value: Math.min(share || 0, 1) });
export const campaignLink = (id, words) => h("a", { href: `#/campaigns/${id}`, title: id }, words ?? shortId(id));
export const appLink = (team, app, words = app) => h("a", { href: `#/apps/${team}/${app}` }, words);
export const rackLink = (host) => h("a", { href: `#/racks/${host}` }, host);

export function duration(ms) {
  const seconds = Math.floor(ms / 1000);
  const [minutes, hours] = [Math.floor(seconds / 60), Math.floor(seconds / 3600)];
  if (hours >= 48) return `${Math.floor(hours / 24)} days`;
  if (hours) return `${hours} h ${minutes % 60} min`;
  return minutes ? `${minutes} min${seconds % 60 ? ` ${seconds % 60} s` : ""}` : `${seconds} s`;
}

// A heading that ends in `#` is over numbers, and `#` alone is over buttons. `key` names an item's row.
export function table(headings, items, key, row) {
  const words = headings.map((heading) => heading.replace("#", ""));
  const tag = (name, column) => (headings[column].endsWith("#") ? `${name}.count` : name);
  const head = h("thead", h("tr", words.map((heading, column) => h(tag("th", column), heading || h("span.unseen", "Actions")))));
  const cell = (content, column) => h(tag("td", column), { "data-heading": words[column] }, content);
  return h("div.card.table", h("table", head, h("tbody", items.map((it) => h("tr", { "data-key": key(it) }, row(it).map(cell))))));
}

export const outcome = (campaign) => badge(campaign.result);

export function rackState({ is_stopped, is_online, is_drained, silent_ms }) {
  if (silent_ms) return [badge("silent"), h("small", `no heartbeat for ${duration(silent_ms)}`)];
  return badge(is_stopped ? "stopped" : !is_online ? "offline" : is_drained ? "drained" : "online");
}

// Ids begin with their time, so the end tells them apart.
export const shortId = (id) => `…${id.slice(-8)}`;
export const campaignCell = (it) => [campaignLink(it.id, it.package), h("small", [it.team, it.jvm && "JVM phones", it.build, shortId(it.id)].filter(Boolean).join(" · "))];
export const crashCount = (it) => h(it.crashes ? "strong.bad" : "span", number(it.crashes));
export const replayWords = (it) => (it ? `${counted(it.steps, "step")}, ${it.reproductions} of ${it.attempts} attempts` : "not replayed");
// Release 0.1 counted states, and no screens.
export const screens = (campaign) => (campaign.states && !campaign.screens ? "–" : number(campaign.screens));
export const coverage = ({ visited, total }) => (total ? `${number(visited)} of ${number(total)}` : number(visited));
