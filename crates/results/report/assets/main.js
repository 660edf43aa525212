// Starts the parts that this report has, and follows links such as #crash-NAME and #state-ID.

const showCrash = data.crashes.length ? startCrashes() : null;
const explorer = data.states.length ? startGraph() : null;
if (explorer) startChart();

function follow(hash) {
  if (hash.startsWith("#crash-")) showCrash?.(hash.slice(1));
  if (hash.startsWith("#state-")) explorer?.showState(hash.slice("#state-".length));
}

function goToPlace(hash) {
  if (hash === location.hash) follow(hash);
  else location.hash = hash;
}

addEventListener("hashchange", () => follow(location.hash));
addEventListener("click", ({ target }) => {
  // A link to where the address already points changes no hash.
  if (target.closest("a")?.getAttribute("href") === location.hash) follow(location.hash);
  const place = target.dataset.activity ?? target.dataset.screen;
  if (place) explorer?.find(place);
});
follow(location.hash);
