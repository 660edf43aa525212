// The phone on the page: its screen under a mouse, a finger or the arrow keys, and the typing box.

import { Refusal, byId, post } from "./link.js";

const LONG_TAP_MS = 500;
const SLOP_PIXELS = 10;
const NOTICE_MS = 4000;
// Places on the screen are in these parts of its width and height.
const WHOLE = 10000;
const [KEY_STEP, KEY_SWIPE] = [250, 3500];
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const [glass, screen, text] = ["glass", "screen", "text"].map(byId);

let ownNotice = { words: "", until: 0 };
// Each input waits for the one before, so that they arrive in order.
let sending = Promise.resolve();
// Some of the text in the box was typed while the box hid it.
let isSecret = false;

function tell(words) {
  ownNotice = { words, until: Date.now() + NOTICE_MS };
  byId("notice").textContent = words;
}

/** Resolves to whether the portal took the input. */
function send(input) {
  sending = sending
    .then(() => post("input", { body: JSON.stringify(input) }))
    .then(
      () => true,
      (error) => tell(error instanceof Refusal ? error.message : "That may not have reached the phone."),
    );
  return sending;
}

export const allSent = () => sending;

async function sendText() {
  const [typed, wasSecret] = [text.value, isSecret];
  [text.value, isSecret] = ["", false];
  const isSent = await send({ [wasSecret ? "password" : "type"]: typed });
  if (!isSent && (!wasSecret || text.type === "password")) [text.value, isSecret] = [typed + text.value, isSecret || wasSecret];
  return isSent;
}

function touch(input) {
  if (text.value) tell("Your text is still in the box. Press Type to send it.");
  send(input);
}

export function showPhone(view) {
  if (view.picture) screen.src = view.picture;
  const kind = view.field === "password" ? "password" : "text";
  // While no field has the focus, the box stays as it is. A password must never show in it.
  if (view.field && text.type !== kind) {
    if (isSecret) {
      [text.value, isSecret] = ["", false];
      tell("This is not a password field, so the password that you had not sent was removed from the box.");
    }
    text.type = kind;
  }
  byId("type").disabled = !view.field;
  text.disabled = !view.field && !text.value;
  text.placeholder = { text: "Text", password: "Password" }[view.field] ?? "Tap a field first";
  const notice = Date.now() < ownNotice.until ? ownNotice.words : view.notice;
  if (byId("notice").textContent !== notice) byId("notice").textContent = notice;
}

const within = (part) => Math.min(Math.max(Math.round(part), 0), WHOLE - 1);

function spot({ clientX, clientY }) {
  const { left, top, width, height } = screen.getBoundingClientRect();
  return [(clientX - left) / width, (clientY - top) / height].map((share) => within(share * WHOLE));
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
  touch(moved > SLOP_PIXELS ? { swipe: [spot(landing), spot(event)] } : { [isLong ? "long_tap" : "tap"]: spot(landing) });
  landing = null;
});
screen.addEventListener("contextmenu", (event) => event.preventDefault());

let finger = [WHOLE / 2, WHOLE / 2];
glass.addEventListener("keydown", (event) => {
  const arrow = ARROWS[event.key];
  if ((!arrow && event.key !== "Enter") || event.altKey) return;
  event.preventDefault();
  const moved = (by) => finger.map((part, axis) => within(part + arrow[axis] * by));
  if (!arrow) touch({ [event.shiftKey ? "long_tap" : "tap"]: finger });
  else if (event.shiftKey) touch({ swipe: [finger, moved(KEY_SWIPE)] });
  else finger = moved(KEY_STEP);
  const [left, top] = finger.map((part) => `${(100 * part) / WHOLE}%`);
  Object.assign(byId("finger").style, { left, top });
});

text.addEventListener("input", () => (isSecret = text.value !== "" && (isSecret || text.type === "password")));
text.addEventListener("keydown", (event) => {
  // An empty text would clear the field. Only a click on Type may mean that.
  if (event.key !== "Enter" || text.value) return;
  event.preventDefault();
  send("enter");
});
byId("typing").addEventListener("submit", (event) => {
  event.preventDefault();
  sendText();
});
byId("back").addEventListener("click", () => touch("back"));
byId("enter").addEventListener("click", async () => {
  if (text.value && byId("type").disabled) tell("Tap a text field first, and then type.");
  else if (!text.value || (await sendText())) send("enter");
});
