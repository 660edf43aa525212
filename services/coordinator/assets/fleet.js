// The whole fleet: its queue, campaigns and racks.

import { h } from "./dom.js";
import { finishedTable, searchForm } from "./finished.js";
import { cancel, drain, remove } from "./orders.js";
import { PHONE_STATES, bar, campaignCell, counted, coverage, crashCount, duration, empty, number, outcome, rackLink, rackState, screens, section, table, tile } from "./parts.js";

const list = (items, none, headings, row) => (items.length ? table(headings, items, (it) => it.id ?? it.host, row) : empty(none));
const total = (racks, ...states) => racks.reduce((sum, rack) => states.reduce((sum, state) => sum + rack.phones[state], sum), 0);

export function fleetView({ caller, queue, running, finished, racks }) {
  const heard = racks.filter((rack) => !rack.silent_ms);
  // A rack that was stopped on purpose is in no trouble.
  const offline = total(heard.filter((rack) => !rack.is_stopped), "offline");
  const [quarantined, silent] = [total(heard, "quarantined"), total(racks.filter((rack) => rack.silent_ms), ...PHONE_STATES)];
  const unwell = quarantined + offline + silent;
  const longest = Math.max(...queue.map((it) => it.age_ms));
  return [
    h("h1", "Fleet"),
    h(
      "dl.tiles",
      tile("Phones in use", [number(total(heard, "leased")), h("small", ` of ${number(total(racks, ...PHONE_STATES))}`)], h("small", `${number(total(heard, "idle"))} idle`)),
      tile("Running", number(running.length), h("small", `${counted(running.reduce((sum, it) => sum + it.crashes, 0), "crash", "crashes")} so far`)),
      tile("Queued", number(queue.length), h("small", queue.length ? `longest wait ${duration(longest)}` : "nobody waits")),
      tile("Phones in trouble", h(unwell ? "span.bad" : "span", number(unwell)), h("small", `${number(quarantined)} quarantined, ${number(offline)} offline`, silent > 0 && `, ${number(silent)} silent`)),
    ),
    section("Running", running.length, list(running, "No campaign is running.", ["App", "State", "Progress", "Phones#", "Steps#", "States#", "Screens#", "Activities#", "Crashes#", "#"], (it) => [
      campaignCell(it), outcome(it), [bar(it.progress), h("small.detail", it.note || duration(it.elapsed_ms))], `${it.phones.leased} of ${it.phones.max}`,
      number(it.steps), number(it.states), screens(it), coverage(it.activities), crashCount(it), cancel(caller, it),
    ])),
    section("Queue", queue.length, list(queue, "No campaign is waiting.", ["App", "Priority#", "Needs#", "Waited#", "Why it waits", "#"], (it) => [
      campaignCell(it), it.priority, counted(it.phones.min, "phone"), duration(it.age_ms), h("span.detail", it.note), cancel(caller, it),
    ])),
    section("Racks", racks.length, list(racks, "No host has joined. Start one with tapswarm host.", ["Host", "State", ...PHONE_STATES.map((state) => `${state[0].toUpperCase()}${state.slice(1)}#`), "#"], (it) => [
      [rackLink(it.host), h("small", it.labels.join(", "))], rackState(it),
      ...PHONE_STATES.map((state) => h(it.phones[state] ? "span" : "span.none", number(it.phones[state]))), [drain(caller, it.host, undefined, it.is_drained), !it.is_online && remove(caller, it.host)],
    ])),
    section("Latest finished", 0, searchForm(), finishedTable(finished, "No campaign has finished."), h("p.pages", h("a.button", { href: "#/finished" }, "All finished campaigns"))),
  ];
}
