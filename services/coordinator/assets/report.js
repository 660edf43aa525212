// Shows a report in a sandbox, from which it cannot reach the token. The address is `#CAMPAIGN/PLACE`,
// where PLACE is what would follow the `#` of the report itself.

import { call } from "./server.js";

const address = () => location.hash.slice(1).split("/").map(encodeURIComponent);
const currentPlace = () => address()[1] ?? "";
const [id] = address();
const [back, state, save] = ["back", "state", "save"].map((name) => document.getElementById(name));
// After Back, a browser would load a frame of the page's HTML from its history, in a race with this script.
const frame = Object.assign(document.createElement("iframe"), { title: "The report", sandbox: "allow-scripts" });
const tell = (message) => frame.contentWindow?.postMessage({ ...message, place: currentPlace() }, "*");

const hashOf = (place) => `#${id}${place && `/${encodeURIComponent(place)}`}`;

function follow(html, { wants, place, goTo, file }) {
  // The frame asks again whenever the browser has loaded it anew.
  if (wants === "report") tell({ html });
  if (typeof place === "string") history.replaceState(null, "", hashOf(place));
  if (typeof goTo === "string") location.hash = hashOf(goTo);
  const [, finding] = /^(?:crashes|findings)\/([\w-]+)\/[\w.-]+$/.exec(file) ?? [];
  if (!finding) return;
  history.replaceState(null, "", hashOf(`crash-${finding}`));
  location.href = `./#/campaigns/${id}/${file}`;
}

back.href = `./#/campaigns/${id}`;
addEventListener("hashchange", () => (address()[0] === id ? tell({}) : location.reload()));
try {
  const report = await (await call(`campaigns/${id}/report`, { patience: 300_000 })).blob();
  const html = await report.text();
  addEventListener("message", ({ source, data }) => source === frame.contentWindow && follow(html, data));
  // Chromium keeps the frame's first address in the history, and Forward may return to it.
  frame.src = `frame#${currentPlace()}`;
  document.body.append(frame);
  save.href = URL.createObjectURL(report);
  save.hidden = false;
  state.textContent = "";
} catch (refusal) {
  if (refusal.isOwn && refusal.status === 401) location.replace(`./#/report/${address().join("/")}`);
  state.textContent = `Cannot show the report: ${refusal.message}.`;
}
