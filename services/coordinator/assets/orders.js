// An operator's orders: their buttons, the question before each, and what came of it.

import { $, h } from "./dom.js";
import { duration, shortId } from "./parts.js";
import { call } from "./server.js";

// A button that asks about its `target` by name, and then posts `body`.
function order(label, target, path, body, consequence) {
  const [verb] = label.split(" ");
  const data = { "data-path": path, "data-body": JSON.stringify(body), "data-question": `${verb} ${target}? ${consequence}` };
  return h("button", { "data-key": `${path} ${body.id ?? body.host} ${body.serial ?? ""}`, "aria-label": `${label}: ${target}`, ...data }, label);
}

export function cancel(caller, { id, package: app, team, phase, age_ms }) {
  const consequence = `It is ${phase}, and was submitted ${duration(age_ms)} ago. Its phones stop, and its report covers what they did.`;
  const isOpen = ["queued", "running"].includes(phase);
  return caller.may_operate && isOpen && order("Cancel campaign", `campaign ${shortId(id)} of ${team}, for ${app}`, "cancel", { id }, consequence);
}

const named = (host, serial) => (serial ? ["phone", `phone ${serial} on ${host}`] : ["rack", `rack ${host}`]);

export function drain(caller, host, serial, isDrained) {
  const [what, target] = named(host, serial);
  const [verb, consequence] = isDrained ? ["Undrain", "It takes work again."] : ["Drain", "Its work moves to other phones."];
  return caller.may_operate && order(`${verb} ${what}`, target, "drain", { host, serial, drained: !isDrained }, consequence);
}

export function remove(caller, host, serial) {
  const [what, target] = named(host, serial);
  return caller.may_operate && order(`Remove ${what}`, target, "remove", { host, serial }, "It leaves the list, and is listed again if it comes back.");
}

// Only a refusal proves that nothing happened. After any other failure, just the reply may be lost.
function failure(question, { status, message }) {
  const asked = `“${question.slice(0, question.indexOf("? "))}”`;
  if (status >= 400 && status < 500) return `${asked} was not done: ${message}.`;
  return `${asked} may or may not have been done, since ${message}. Check this page before you try again.`;
}

// `onSent` gets a sentence on what went wrong, or an empty one.
export function takeOrders(onSent) {
  $("main").addEventListener("click", ({ target }) => {
    const button = target.closest("button[data-path]");
    if (!button) return;
    const { path, body, question } = button.dataset;
    $("#question").textContent = question;
    $("#yes").textContent = button.textContent;
    $("#yes").onclick = async () => {
      $("dialog").close();
      onSent(await call(path, { body: JSON.parse(body) }).then(() => "", (refusal) => failure(question, refusal)));
    };
    $("dialog").showModal();
  });
  $("#no").addEventListener("click", () => $("dialog").close());
}
