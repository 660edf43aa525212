// Follows a tester's standing at the portal, and shows the stage that they are in.

import { Refusal, byId, call, keepCode, post } from "./link.js";
import { allSent, showPhone } from "./phone.js";

// The portal answers at least once a second.
const SILENCE_MS = 4000;
const RETRY_MS = 1000;
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const item = (words) => Object.assign(document.createElement("li"), { textContent: words });
const counted = (count, one, many = `${one}s`) => `${count} ${count === 1 ? one : many}`;
const inWords = (seconds) => (seconds && seconds % 60 === 0 ? counted(seconds / 60, "minute") : counted(seconds, "second"));

let revision = null;
let isOver = false;
let code = keepCode();
let focusBeforeOutage = document.body;

/** Unchanged words are left alone, so that a selection stays and a screen reader does not repeat them. */
function say(id, words) {
  if (byId(id).textContent !== words) byId(id).textContent = words;
}

function enter(stage) {
  if (stage === document.body.dataset.stage) return;
  const hadFocus = document.activeElement;
  document.body.dataset.stage = stage;
  for (const part of document.querySelectorAll("[data-in]")) part.hidden = !part.dataset.in.split(" ").includes(stage);
  isOver = stage === "finished" || stage === "refused";
  // The focus must not be left on what has just been hidden.
  const heading = document.querySelector("main > :not([hidden]) h1");
  heading?.setAttribute("tabindex", -1);
  if (hadFocus !== document.body) (heading ?? byId("glass")).focus({ preventScroll: true });
}

/** With words, the page says that it is not live, and takes no input for the phone. */
function showOutage(words) {
  say("outage", words);
  document.body.classList.toggle("cut-off", Boolean(words));
  const phone = document.querySelector(".phone");
  if (phone.inert === Boolean(words)) return;
  if (words) focusBeforeOutage = document.activeElement;
  phone.inert = Boolean(words);
  if (!words && document.activeElement === document.body) focusBeforeOutage.focus({ preventScroll: true });
}

function showCode() {
  byId("reward").hidden = !code;
  say("code", code ?? "");
}

function showTerms({ needed, idle_limit_seconds, session_limit_seconds }) {
  const terms = [
    needed.seconds && `Use the app for ${inWords(needed.seconds)}.`,
    needed.screens && `Reach ${counted(needed.screens, "different screen")}.`,
    needed.activities && `Open ${counted(needed.activities, "different part")} of the app.`,
    needed.log_lines && "Keep using the app until the bar for app usage is full.",
    "Your code appears on this page as soon as you have earned it.",
  ];
  byId("terms").replaceChildren(...terms.filter(Boolean).map(item));
  const limits = `If you do nothing for ${inWords(idle_limit_seconds)}, or after ${inWords(session_limit_seconds)} in all, the phone goes to the next tester.`;
  say("limits", `${limits} You can then queue again, and you keep your progress.`);
}

function showProgress({ done, needed, screens, crashes, stage }) {
  const clock = (seconds) => `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
  for (const bar of document.querySelectorAll("progress")) {
    const check = bar.dataset.check;
    const words = check === "seconds" ? clock : String;
    bar.parentElement.hidden = needed[check] === 0;
    bar.value = done[check] / Math.max(needed[check], 1);
    bar.previousElementSibling.textContent = done[check] >= needed[check] ? "done" : `${words(done[check])} of ${words(needed[check])}`;
  }
  say("finish", code ? "Finish" : "Stop without a code");
  byId("finish").hidden = !code && stage === "paused";
  byId("finish").classList.toggle("main", Boolean(code));
  say("tally", `${screens.length}${crashes ? `, ${counted(crashes, "crash", "crashes")}` : ""}`);
  if (byId("screens").childElementCount !== screens.length) byId("screens").replaceChildren(...screens.map(item));
}

function show(view) {
  revision = view.revision;
  if (view.code && view.code !== code) code = keepCode(view.code);
  // A portal that was restarted may know nothing of a code that this browser has kept.
  const stage = code && view.stage === "invited" ? "finished" : view.stage;
  if (stage === "invited" && stage !== document.body.dataset.stage) showTerms(view);
  showOutage(view.is_stalled ? "The phone is not answering. If it does not come back within a minute, you get the next free one." : "");
  enter(stage);
  say("place", String(view.place));
  say("pause", view.notice);
  showCode();
  showPhone(view);
  showProgress(view);
}

function showSilence() {
  const hope = code ? "Your code is safe. Copy it now." : "This page keeps trying.";
  showOutage(navigator.onLine ? `The test's server does not answer, and may have closed. ${hope}` : `You are offline. ${hope}`);
  showCode();
}

async function follow() {
  while (!isOver) {
    const watchdog = setTimeout(showSilence, SILENCE_MS);
    try {
      const view = await (await call(revision === null ? "view" : `view?after=${revision}`)).json();
      if (!isOver) show(view);
    } catch (error) {
      revision = null;
      const isFinal = error instanceof Refusal && [401, 410].includes(error.status);
      if (isFinal && !isOver) {
        showOutage("");
        say("refusal", error.message);
        showCode();
        enter(code ? "finished" : "refused");
      } else if (!isOver && !(error instanceof Refusal)) showSilence();
      await pause(RETRY_MS);
    }
    clearTimeout(watchdog);
  }
}

// If such a call fails, so does `follow`, which tells the tester why.
const join = () => post("join").catch(() => {});
const finish = () => allSent().then(() => post("finish")).then((answer) => answer.json()).then(show, () => code && enter("finished"));

for (const [id, act] of Object.entries({ start: join, resume: join, finish, leave: finish })) {
  // The second half of a double tap would land on the next stage's button.
  byId(id).addEventListener("click", ({ detail }) => detail < 2 && act());
}
byId("copy").addEventListener("click", () => {
  getSelection().selectAllChildren(byId("code"));
  // The Clipboard API is closed to pages on plain HTTP.
  say("copy", document.execCommand("copy") ? "Copied" : "Press Ctrl+C");
});
addEventListener("pagehide", () => post("leave", { keepalive: true }).catch(() => {}));
addEventListener("hashchange", () => location.reload());
follow();
