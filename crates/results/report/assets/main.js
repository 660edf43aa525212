// Starts the parts that this report has, and follows links such as #crash-NAME and #state-ID.

const showCrash = data.crashes.length ? startCrashes() : null;
const explorer = data.states.length ? startGraph() : null;
if (explorer) startChart();

function follow(hash) {
  if (hash.startsWith("#crash-")) showCrash?.(hash.slice(1));
  if (hash.startsWith("#state-")) explorer?.showState(hash.slice("#state-".length));
}

/** By a real link, so that a page which frames the report hears of it as of any other. */
function goToPlace(href) {
  const link = document.body.appendChild(element("a", { href }));
  link.click();
  link.remove();
}

addEventListener("hashchange", () => follow(location.hash));
addEventListener("click", ({ target }) => {
  // A link to where the address already points changes no hash. The browser's own jump comes first.
  if (target.closest("a")?.getAttribute("href") === location.hash) setTimeout(follow, 0, location.hash);
  const place = target.dataset.activity ?? target.dataset.screen;
  if (place) explorer?.find(place);
});
follow(location.hash);
