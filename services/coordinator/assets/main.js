// Follows the address, keeps its view fresh, says when it is not, and signs in.

import { $, arrangement, h, patch } from "./dom.js";
import { takeOrders } from "./orders.js";
import { duration, empty } from "./parts.js";
import { REFRESH_MS, route } from "./routes.js";
import { changeEntry } from "./scrolling.js";
import { token } from "./server.js";

// How long a refresh may be overdue before the page says so.
const GRACE_MS = 3000;
const main = $("main");
let [turn, timer] = [0, 0];
// When the data on the page was loaded, when newer data is overdue, and why there is none.
let shown = null;
let [trouble, failedOrder] = ["", ""];
// Where to scroll once the new address has its view.
let arrival = changeEntry();
let [isPointingAtOrder, hasSearched] = [false, false];

function showNotices() {
  const isStale = shown && (trouble || Date.now() > shown.overdueAt);
  const dated = isStale && `This page is from ${new Date(shown.at).toLocaleTimeString()}`;
  const why = trouble || "the coordinator has not answered yet";
  const words = [isStale ? `${dated}, and may be out of date: ${why}.` : trouble && `Cannot show this yet: ${trouble}.`, failedOrder].filter(Boolean).join(" ");
  if ($("#trouble-words").textContent !== words) $("#trouble-words").textContent = words;
  $("#age").textContent = isStale ? `(${duration(Date.now() - shown.at)} ago)` : "";
  $("#dismiss").hidden = !failedOrder;
  $("#trouble").hidden = !words;
}

// Returns whether the page now shows it. No row moves while the mouse is on an order's button.
function show(content) {
  const [fresh, focused] = [h("main", { tabindex: -1 }, content), document.activeElement];
  if (isPointingAtOrder && arrangement(fresh) !== arrangement(main)) return false;
  const key = main.contains(focused) && focused.dataset.key;
  patch(main, fresh);
  // A campaign's button keeps the focus when its row moves, even to another table.
  if (document.activeElement === document.body && focused !== document.body) {
    const same = focused.isConnected ? focused : key && main.querySelector(`[data-key="${CSS.escape(key)}"]`);
    (same || main).focus({ preventScroll: true });
  }
  return true;
}

function clear(content) {
  [shown, trouble, failedOrder, isPointingAtOrder] = [null, "", "", false];
  show(content);
  showNotices();
}

function askForToken(why) {
  token.forget();
  clear([]);
  $("#refusal").textContent = why;
  $("#who").textContent = "";
  $("#sign-out").hidden = true;
  $("#sign-in").hidden = false;
  $("#token").focus();
}

function present(content, { caller }, pause) {
  if (!show(content)) return (trouble = "rows would move, so it waits until your mouse leaves the button");
  [shown, trouble] = [{ at: Date.now(), overdueAt: Date.now() + (pause ?? Infinity) + GRACE_MS }, ""];
  if (caller) $("#who").textContent = !token.get() ? "" : caller.may_operate ? "Operator" : caller.team ? `Team ${caller.team}` : "Submitter";
  $("#sign-out").hidden = !token.get();
  document.title = `${$("main h1")?.firstChild.data ?? "Loading"} · tapswarm`;
  if (arrival !== null) scrollTo(0, arrival);
  if (hasSearched) $("main input[type=search]")?.focus();
  hasSearched = false;
  arrival = null;
}

async function refresh() {
  clearTimeout(timer);
  // A tab that nobody sees must not keep hosts scaling pictures.
  if (document.hidden || !$("#sign-in").hidden) return;
  const [mine, { load, view, pause }] = [++turn, route()];
  const [data, refusal] = await load().then((data) => [data], (refusal) => [null, refusal]);
  if (mine !== turn) return;
  const status = refusal?.isOwn && refusal.status;
  if (status === 401 || (status === 403 && token.get())) return askForToken(token.get() ? `Cannot sign in: ${refusal.message}.` : "");
  if (!refusal) present(view(data), data, pause);
  else if ([400, 403, 404, 409].includes(status)) present([h("a.crumb", { href: "#/" }, "← Fleet"), h("h1", "Nothing to show"), h("section", empty(`Cannot show this: ${refusal.message}.`))], {}, pause);
  else trouble = refusal.message;
  showNotices();
  if (pause || trouble) timer = setTimeout(refresh, trouble ? REFRESH_MS : pause);
}

function point(isAtOrder) {
  const wasAtOrder = isPointingAtOrder;
  isPointingAtOrder = isAtOrder;
  if (wasAtOrder && !isAtOrder && trouble) refresh();
}

takeOrders((failure) => {
  [failedOrder, isPointingAtOrder] = [failure, false];
  showNotices();
  refresh();
});
addEventListener("pointermove", ({ target, pointerType }) => point(pointerType === "mouse" && Boolean(target.closest?.("button[data-path]"))));
document.documentElement.addEventListener("pointerleave", () => point(false));
main.addEventListener("submit", (event) => {
  event.preventDefault();
  const before = location.hash;
  location.hash = `${event.target.dataset.address}?${new URLSearchParams(new FormData(event.target))}`;
  hasSearched = location.hash !== before;
});
$("#dismiss").addEventListener("click", () => {
  failedOrder = "";
  showNotices();
});
$("#sign-in").addEventListener("submit", (event) => {
  event.preventDefault();
  token.set($("#token").value.trim());
  $("#token").value = "";
  $("#sign-in").hidden = true;
  refresh();
});
$("#sign-out").addEventListener("click", () => {
  turn++;
  askForToken("");
});
addEventListener("hashchange", () => {
  arrival = changeEntry();
  clear(h("p.none", "Loading…"));
  refresh();
});
document.addEventListener("visibilitychange", refresh);
setInterval(showNotices, 1000);
refresh();
