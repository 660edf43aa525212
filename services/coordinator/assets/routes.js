// What each address shows: how its data is loaded, its view, and how long until it is loaded again.

import { appView, appsView } from "./apps.js";
import { campaignView } from "./campaign.js";
import { fileView, findingView, loadFile } from "./finding.js";
import { finishedView } from "./finished.js";
import { fleetView } from "./fleet.js";
import { rackView } from "./rack.js";
import { json } from "./server.js";

export const REFRESH_MS = 2000;
// These change only when a campaign ends, and cost the coordinator more.
const SLOW_REFRESH_MS = 15_000;

export function route() {
  const [place, query = ""] = location.hash.split("?");
  const [, kind, name, ...rest] = place.split("/").map(encodeURIComponent);
  const page = (at) => Math.max(parseInt(rest[at]) || 0, 0);
  const live = (path, view, pause = REFRESH_MS) => ({ load: () => json(path), view, pause });
  const once = (load, view) => ({ load, view, pause: null });
  if (kind === "campaigns" && rest[2]) return once(() => loadFile(name, rest.join("/")), fileView);
  if (kind === "campaigns" && rest[1]) return live(`campaigns/${name}/findings/${rest[1]}`, findingView, SLOW_REFRESH_MS);
  if (kind === "campaigns" && name) return live(`campaigns/${name}`, campaignView);
  // The report's page sends its visitor here to sign in.
  if (kind === "report" && name) return once(() => json(`campaigns/${name}`), () => location.replace(`report#${[name, ...rest].join("/")}`));
  if (kind === "finished") return live(`finished?${query}`, (data) => finishedView(data, new URLSearchParams(query)), SLOW_REFRESH_MS);
  if (kind === "apps" && rest[0]) return live(`apps/${name}/${rest[0]}?page=${page(1)}`, (data) => appView(data, page(1)), SLOW_REFRESH_MS);
  if (kind === "apps") return live("apps", appsView, SLOW_REFRESH_MS);
  if (kind === "racks" && name) return live(`racks/${name}?page=${page(0)}`, (data) => rackView(data, page(0)));
  return live("fleet", fleetView);
}
