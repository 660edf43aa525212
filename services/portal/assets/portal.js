const LONG_TAP_MS = 500;
const SLOP_PIXELS = 10;
const WHOLE = 10000;
const byId = (id) => document.getElementById(id);
const screen = byId("screen");
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

let revision = null;
let isOver = false;
let ownNotice = { text: "", until: 0 };

function call(path, options = {}) {
  const headers = { Authorization: `Bearer ${location.hash.slice(1)}`, "Content-Type": "application/json" };
  return fetch(`api/${path}`, { headers, signal: AbortSignal.timeout(15000), ...options });
}

function enter(stage) {
  document.body.dataset.stage = stage;
  for (const part of document.querySelectorAll("[data-in]")) part.hidden = !part.dataset.in.split(" ").includes(stage);
  isOver = stage === "finished" || stage === "refused";
}

function tell(text) {
  ownNotice = { text, until: Date.now() + 2000 };
  byId("notice").textContent = text;
}

function showProgress({ done, needed, screens, crashes }) {
  const clock = (seconds) => `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
  for (const bar of document.querySelectorAll("progress")) {
    const check = bar.dataset.check;
    const words = check === "seconds" ? clock : String;
    bar.parentElement.hidden = needed[check] === 0;
    bar.value = done[check] / Math.max(needed[check], 1);
    bar.previousElementSibling.textContent = done[check] >= needed[check] ? "done" : `${words(done[check])} of ${words(needed[check])}`;
  }
  const passes = Object.keys(needed).every((check) => done[check] >= needed[check]);
  byId("finish").textContent = passes ? "Finish and get my code" : "Stop without a code";
  byId("finish").classList.toggle("main", passes);
  const found = crashes ? `, ${crashes} ${crashes === 1 ? "crash" : "crashes"}` : "";
  byId("tally").textContent = `${screens.length}${found}`;
  if (byId("screens").childElementCount !== screens.length) {
    const item = (name) => Object.assign(document.createElement("li"), { textContent: name });
    byId("screens").replaceChildren(...screens.map(item));
  }
}

function show(view) {
  revision = view.revision;
  enter(view.stage);
  if (view.picture) screen.src = view.picture;
  byId("place").textContent = view.place;
  byId("code").textContent = view.code;
  byId("pause").textContent = view.notice;
  byId("notice").textContent = Date.now() < ownNotice.until ? ownNotice.text : view.notice;
  const text = byId("text");
  const type = view.field === "password" ? "password" : "text";
  // A password that was not sent must not show, or go into a plain field.
  if (text.type !== type) Object.assign(text, { type, value: "" });
  text.disabled = byId("type").disabled = !view.field;
  text.placeholder = { text: "Text", password: "Password" }[view.field] ?? "Tap a field first";
  showProgress(view);
}

async function follow() {
  while (!isOver) {
    try {
      const answer = await call(revision === null ? "view" : `view?after=${revision}`);
      if (isOver) return;
      if (answer.status === 401 || answer.status === 410) {
        byId("refusal").textContent = await answer.text();
        return enter("refused");
      }
      show(await answer.json());
    } catch {
      revision = null;
      tell("The connection is lost. Trying again…");
      await pause(1000);
    }
  }
}

// Each input waits for the one before, so that they arrive in order.
let sending = Promise.resolve();
function send(input) {
  sending = sending
    .then(() => call("input", { method: "POST", body: JSON.stringify(input) }))
    .then(async (answer) => answer.ok || tell(await answer.text()))
    .catch(() => tell("That did not reach the phone."));
}

function spot({ clientX, clientY }) {
  const { left, top, width, height } = screen.getBoundingClientRect();
  const part = (share) => Math.min(Math.max(Math.round(share * WHOLE), 0), WHOLE - 1);
  return [part((clientX - left) / width), part((clientY - top) / height)];
}

let landing = null;
screen.addEventListener("pointerdown", (event) => {
  if (!event.isPrimary || event.button !== 0) return;
  landing = event;
  screen.setPointerCapture(event.pointerId);
});
screen.addEventListener("pointerup", (event) => {
  if (landing?.pointerId !== event.pointerId) return;
  const moved = Math.hypot(event.clientX - landing.clientX, event.clientY - landing.clientY);
  const isLong = event.timeStamp - landing.timeStamp >= LONG_TAP_MS;
  send(moved > SLOP_PIXELS ? { swipe: [spot(landing), spot(event)] } : { [isLong ? "long_tap" : "tap"]: spot(landing) });
  landing = null;
});
screen.addEventListener("contextmenu", (event) => event.preventDefault());

byId("typing").addEventListener("submit", (event) => {
  event.preventDefault();
  send({ type: byId("text").value });
  byId("text").value = "";
});
byId("back").addEventListener("click", () => send("back"));
byId("enter").addEventListener("click", () => send("enter"));
for (const id of ["start", "resume"]) byId(id).addEventListener("click", () => call("join", { method: "POST" }));
byId("finish").addEventListener("click", async () => {
  await sending;
  const answer = await call("finish", { method: "POST" });
  if (answer.ok) show(await answer.json());
});
addEventListener("hashchange", () => location.reload());
follow();
