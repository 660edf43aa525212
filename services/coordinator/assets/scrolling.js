// Gives each entry of the history its scroll position back. The browser cannot, since a view comes later than its address.

history.scrollRestoration = "manual";
let key = null;

// Call it when the address has changed, and before the page does. Returns the position that the new entry had.
export function changeEntry() {
  save();
  if (!history.state) history.replaceState(`scroll ${Math.random()}`, "");
  key = history.state;
  return Number(sessionStorage.getItem(key));
}

function save() {
  if (key) sessionStorage.setItem(key, scrollY);
}

addEventListener("pagehide", save);
