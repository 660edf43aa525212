// Follows the address, keeps its view fresh, signs in and passes on an operator's orders.

import { appView, appsView } from "./apps.js";
import { campaignView } from "./campaign.js";
import { fleetView } from "./fleet.js";
import { empty, h, patch } from "./parts.js";
import { rackView } from "./rack.js";
import { call, token } from "./server.js";

const REFRESH_MS = 2000;
// A history changes only when a campaign ends, and is read whole each time.
const HISTORY_REFRESH_MS = 15_000;
const $ = (selector) => document.querySelector(selector);
let [turn, timer, failedOrder] = [0, 0, ""];

function route() {
  const [, kind, name, ...rest] = location.hash.split("/");
  if (kind === "campaigns" && name) return [`campaigns/${encodeURIComponent(name)}`, campaignView];
  const index = Math.max(parseInt(rest[kind === "apps" ? 1 : 0]) || 0, 0);
  if (kind === "apps" && rest[0]) return [`apps/${encodeURIComponent(name)}/${encodeURIComponent(rest[0])}?page=${index}`, (data) => appView(data, index), HISTORY_REFRESH_MS];
  if (kind === "apps") return ["apps", appsView, HISTORY_REFRESH_MS];
  if (kind === "racks" && name) return [`racks/${encodeURIComponent(name)}?page=${index}`, (data) => rackView(data, index)];
  return ["fleet", fleetView];
}

function show(content, trouble) {
  if (content) patch($("main"), h("main", content));
  $("#trouble").textContent = trouble;
  $("#trouble").hidden = !trouble;
}

function askForToken(trouble) {
  token.forget();
  show([], trouble);
  $("#who").textContent = "";
  $("#sign-out").hidden = true;
  $("#sign-in").hidden = false;
  $("#token").focus();
}

async function refresh() {
  clearTimeout(timer);
  // A tab that nobody sees must not keep hosts scaling pictures.
  if (document.hidden || !$("#sign-in").hidden) return;
  const [mine, [path, view, pause = REFRESH_MS]] = [++turn, route()];
  try {
    const data = await (await call(path)).json();
    if (mine !== turn) return;
    show(view(data), failedOrder);
    const { may_operate, team } = data.caller;
    $("#who").textContent = !token.get() ? "" : may_operate ? "Operator" : team ? `Team ${team}` : "Submitter";
    $("#sign-out").hidden = !token.get();
    document.title = `${$("main h1").firstChild.data} · tapswarm`;
  } catch (refusal) {
    if (mine !== turn) return;
    const isTokenAtFault = refusal.status === 401 || (refusal.status === 403 && token.get());
    if (isTokenAtFault) return askForToken(token.get() ? `Cannot sign in: ${refusal.message}.` : "");
    if ([400, 403, 404].includes(refusal.status)) show([h("a.crumb", { href: "#/" }, "← Fleet"), empty(`Cannot show this: ${refusal.message}.`)], "");
    else show(null, `This may be out of date: ${refusal.message}. Trying again…`);
  }
  timer = setTimeout(refresh, pause);
}

async function send(path, body) {
  $("dialog").close();
  failedOrder = await call(path, { body }).then(() => "", (refusal) => `That was not done: ${refusal.message}.`);
  refresh();
}

$("main").addEventListener("click", ({ target }) => {
  const button = target.closest("button[data-path]");
  if (!button) return;
  // Read now: a refresh may give this button another meaning while the question is open.
  const { path, body, question } = button.dataset;
  if (!question) return send(path, JSON.parse(body));
  $("#question").textContent = question;
  $("#yes").textContent = button.textContent;
  $("#yes").onclick = () => send(path, JSON.parse(body));
  $("dialog").showModal();
});
$("#no").addEventListener("click", () => $("dialog").close());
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
  failedOrder = "";
  show([], "");
  refresh();
});
document.addEventListener("visibilitychange", refresh);
refresh();
