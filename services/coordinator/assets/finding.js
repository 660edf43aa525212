// One finding of a finished campaign, and each file of its folder.

import { h } from "./dom.js";
import { badge, campaignLink, counted, facts, number, replayWords, section, table } from "./parts.js";
import { call } from "./server.js";

const PICTURE_TYPES = { png: "image/png", jpg: "image/jpeg" };
const PURPOSES = {
  "issue.md": "A bug report with the replay command, ready to paste into a tracker",
  "log.txt": "The phone's log around the crash",
  "maestro.yaml": "The replay as a Maestro flow",
  "replay.json": "The steps for tapswarm replay",
  "replay.txt": "The replay's steps in words",
  "stack.txt": "The stack trace",
  "steps.txt": "The last steps before it was found",
};
const MAX_SHOWN_BYTES = 2 << 20;
let download = "";

export const findingName = ({ folder }) => folder.split("/").at(-1);

export function findingView({ campaign, finding, standing, files }) {
  const purpose = (name) => PURPOSES[name] ?? (name.startsWith("replay") ? "The screen before a step of the replay" : "The screen before a step, as it was found");
  const textsFirst = files.toSorted(([one], [other]) => (other in PURPOSES) - (one in PURPOSES) || one.localeCompare(other));
  return [
    h("a.crumb", { href: `#/campaigns/${campaign.id}` }, "← Campaign"),
    h("div.heading", h("h1", finding.error, standing && badge(standing)), h("a.button.primary", { href: `report#${campaign.id}/crash-${findingName(finding)}` }, "Show in the report")),
    facts(finding.location && h("code", finding.location), finding.kind, counted(finding.occurrences, "occurrence"), `replay: ${replayWords(finding.replay)}`, campaignLink(campaign.id, campaign.package)),
    finding.muted && h("p.note", `Muted: ${finding.muted}`),
    section("Files", files.length, table(["File", "What it holds", "Size#"], textsFirst, ([name]) => name, ([name, bytes]) => [
      h("a", { href: `#/campaigns/${campaign.id}/${finding.folder}/${name}` }, name), h("span.detail", purpose(name)), `${number(Math.ceil(bytes / 1000))} kB`,
    ])),
  ];
}

export async function loadFile(id, path) {
  const blob = await (await call(`campaigns/${id}/files/${path}`, { patience: 120_000 })).blob();
  URL.revokeObjectURL(download);
  download = URL.createObjectURL(blob);
  const type = PICTURE_TYPES[path.split(".").at(-1)];
  if (!type) return { id, path, text: await blob.slice(0, MAX_SHOWN_BYTES).text(), isCut: blob.size > MAX_SHOWN_BYTES };
  const reader = new FileReader();
  reader.readAsDataURL(new Blob([blob], { type }));
  await new Promise((resolve) => (reader.onloadend = resolve));
  return { id, path, picture: reader.result };
}

export function fileView({ id, path, text, isCut, picture }) {
  const [kind, finding, name] = path.split("/");
  return [
    h("a.crumb", { href: `#/campaigns/${id}/${kind}/${finding}` }, "← All files of this finding"),
    h("div.heading", h("h1", name), h("a.button.primary", { href: download, download: name }, "Download")),
    h("section", picture ? h("img.file", { src: picture, alt: "The phone's screen" }) : h("pre.card.file", text), isCut && h("small", "This is only the beginning. Download the file to see all of it.")),
  ];
}
