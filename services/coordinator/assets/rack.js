// One rack's phones, with their health, lease and latest screen.

import { h } from "./dom.js";
import { drain, remove } from "./orders.js";
import { PHONE_STATES, badge, campaignLink, duration, empty, facts, number, rackState } from "./parts.js";

const STALE_MS = 15_000;

function phoneCard(caller, rack, it) {
  const health = [it.battery_percent !== null && `${it.battery_percent}% battery`, it.temperature_celsius !== null && `${Math.round(it.temperature_celsius)} °C`];
  const screen = it.screen
    ? [h(it.screen.age_ms > STALE_MS ? "img.stale" : "img", { src: it.screen.url, alt: `The screen of ${it.serial}` }), h("figcaption", `${duration(it.screen.age_ms)} ago`)]
    : h("span.none", "No picture");
  return h(
    "li.card.phone",
    { "data-key": it.serial },
    h("figure", screen),
    h("div.heading", h("code", it.serial), badge(rack.silent_ms ? "silent" : it.state)),
    h("small", it.model === null ? "Has not answered yet" : `${it.model} · API\u00a0${it.api_level}`),
    h("small", health.filter(Boolean).join(" · ")),
    it.state === "leased" && h("small", "Leased to ", it.campaign ? campaignLink(it.campaign) : "another team"),
    it.quarantine && h("small.bad", it.quarantine),
    !rack.is_drained && drain(caller, rack.host, it.serial, it.is_drained),
    it.state === "offline" && rack.is_online && remove(caller, rack.host, it.serial),
  );
}

export function rackView({ caller, rack, phones, pages }, page) {
  const link = (_, index) => h("a.button", { href: `#/racks/${rack.host}/${index}`, "aria-current": index === page }, index + 1);
  return [
    h("a.crumb", { href: "#/" }, "← Fleet"),
    h("div.heading", h("h1", rack.host, rackState(rack)), drain(caller, rack.host, undefined, rack.is_drained)),
    facts(PHONE_STATES.map((state) => rack.phones[state] && `${number(rack.phones[state])} ${state}`), rack.labels.map((label) => `label ${label}`)),
    phones.length ? h("ul.phones", phones.map((it) => phoneCard(caller, rack, it))) : h("section", empty("This host offers no phones.")),
    pages > 1 && h("nav.pages", { "aria-label": "Pages" }, Array.from({ length: pages }, link)),
  ];
}
