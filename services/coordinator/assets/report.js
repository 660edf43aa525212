// Shows a report in a sandbox, from which it cannot reach the token.

import { call } from "./server.js";

const id = encodeURIComponent(location.hash.slice(1));
const [back, state, save] = ["back", "state", "save"].map((name) => document.getElementById(name));
back.href = `./#/campaigns/${id}`;
try {
  const report = await (await call(`campaigns/${id}/report`, { patience: 300_000 })).blob();
  const [frame, html] = [document.querySelector("iframe"), await report.text()];
  frame.addEventListener("load", () => frame.contentWindow.postMessage(html, "*"), { once: true });
  frame.src = "frame";
  save.href = URL.createObjectURL(report);
  save.hidden = false;
  state.textContent = "";
} catch (refusal) {
  if (refusal.status === 401) location.replace(back.href);
  state.textContent = `No report: ${refusal.message}`;
}
