// The page's data, and helpers for the other files. Text from the app only ever becomes text nodes.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const FONT = getComputedStyle(document.body).fontFamily;

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

const button = (className, onclick, ...children) =>
  element("button", { type: "button", className, onclick }, ...children);

const clamp = (value, least, most) => Math.max(least, Math.min(most, value));
const number = (count) => count.toLocaleString("en-US");
const counted = (count, one, many = `${one}s`) => `${number(count)} ${count === 1 ? one : many}`;
const shortClass = (name) => name.slice(name.lastIndexOf(".") + 1);
const shorten = (text, limit) => (text.length > limit ? `${text.slice(0, limit - 1)}…` : text);

function duration(ms) {
  const seconds = Math.floor(ms / 1000);
  if (seconds < 60) return `${seconds} s`;
  const [large, unit, small, smallUnit] =
    seconds < 3600
      ? [Math.floor(seconds / 60), "min", seconds % 60, "s"]
      : [Math.floor(seconds / 3600), "h", Math.floor((seconds % 3600) / 60), "min"];
  return small ? `${large} ${unit} ${small} ${smallUnit}` : `${large} ${unit}`;
}

/** Tells whether a lowercase text holds every word of the query. */
function matcher(query) {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  return (text) => words.every((word) => text.includes(word));
}

/** Puts a place such as `#state-ID` in the address, without going there or adding to the history. */
function showInAddress(place) {
  history.replaceState(null, "", place);
  // A page that frames the report can then keep its own address in step.
  dispatchEvent(new Event("placechange"));
}

/** Adds a Copy button to a box that holds a `pre`. */
function withCopyButton(box) {
  const copy = button("copy", () => {
    getSelection().selectAllChildren(box.querySelector("pre"));
    // The Clipboard API is closed to pages on plain HTTP and in sandboxed frames.
    copy.textContent = document.execCommand("copy") ? "Copied" : "Press Ctrl+C";
  }, "Copy");
  box.oncopy = (event) => {
    // Chromium would turn a label's no-break spaces into plain ones.
    event.clipboardData.setData("text/plain", box.querySelector("pre").textContent);
    event.preventDefault();
  };
  copy.ariaLive = "polite";
  copy.onblur = () => (copy.textContent = "Copy");
  box.append(copy);
  return box;
}
