// The panel beside the graph: search results, or the selected state. It offers by keyboard and in
// words all that the canvas shows.

const ROWS_AT_A_TIME = 40;

/** A list that grows on request, since a state can have thousands of ways in. */
function growingList(items, row, className = "") {
  const list = element("ol", { className });
  const more = button("choice more", () => grow().querySelector(".choice").focus());
  function grow() {
    const shown = list.children.length;
    const rows = items
      .slice(shown, shown + ROWS_AT_A_TIME)
      .map((item) => element("li", {}, row(item)));
    list.append(...rows);
    more.hidden = list.children.length === items.length;
    more.textContent = `Show more (${number(items.length - list.children.length)} left)`;
    return rows[0];
  }
  grow();
  return element("div", {}, list, more);
}

function startGraph() {
  const graph = buildGraph();
  const [search, panel] = [byId("state-search"), byId("panel")];
  const view = startView(graph, select);
  let found = null;

  const heading = (text) => element("h4", {}, text);
  const small = (text) => element("small", {}, text);
  const section = (title, items, row) =>
    items.length ? [heading(`${title} (${number(items.length)})`), growingList(items, row)] : [];

  function choice(state, title, detail) {
    const className = state.crashes.length ? "choice crashed" : "choice";
    return button(className, () => goTo(state), element("span", {}, title), small(detail));
  }
  const stateRow = (state) => choice(state, state.bubble.name, stateTitle(state));
  const wayRow = (way, word, state) =>
    choice(state, way.action, `${word} ${state.bubble.name} · ${number(way.count)}×`);
  const crashRow = (crash) =>
    element(
      "a",
      { className: "choice crashed", href: `#crash-${crash.name}` },
      element("span", {}, crash.error),
    );

  function overview() {
    if (found) {
      const count = element(
        "h4",
        { role: "status" },
        found.length ? `${counted(found.length, "state")} found` : "No state matches",
      );
      return [count, growingList(found, stateRow)];
    }
    const crashed = graph.states.filter((state) => state.crashes.length);
    const busiest = graph.states.toSorted((a, b) => b.steps - a.steps);
    return [
      ...section(
        "After launch",
        graph.states.filter((state) => state.launch),
        stateRow,
      ),
      ...section("Crashed here", crashed, (state) =>
        choice(state, state.bubble.name, shortClass(state.crashes[0].error)),
      ),
      ...section("All states, busiest first", busiest, stateRow),
    ];
  }

  function route(state) {
    const path = pathFromLaunch(state);
    if (!path) return small("No recorded way leads here from a launch.");
    const launch = { action: "Launch the app", to: path[0]?.from ?? state };
    return growingList(
      [launch, ...path],
      (way) => choice(way.to, way.action, `to ${way.to.bubble.name}`),
      "route",
    );
  }

  function details(state) {
    const back = () => {
      select(null);
      panel.focus({ preventScroll: true });
    };
    return [
      button("link", back, found ? "‹ Results" : "‹ All states"),
      element("h3", {}, state.screen),
      small(state.activity),
      small(`State ${state.id}`),
      small(
        `First seen after ${duration(state.first_ms)} · ${counted(state.steps, "step")} taken here`,
      ),
      state.wireframe ? screenCanvas(state, 170) : small("This page holds no wireframe of it."),
      ...section("Crashes", state.crashes, crashRow),
      heading("Shortest path from launch"),
      route(state),
      ...section("Ways out", state.waysOut, (way) => wayRow(way, "to", way.to)),
      ...section("Ways in", state.waysIn, (way) => wayRow(way, "from", way.from)),
    ];
  }

  function select(state) {
    panel.replaceChildren(...(state ? details(state) : overview()));
    panel.scrollTop = 0;
    view.show(state, found && new Set(found));
  }

  function goTo(state) {
    select(state);
    view.reveal(state);
    panel.focus({ preventScroll: true });
  }

  search.oninput = () => {
    found = search.value.trim() ? searchStates(graph.states, search.value) : null;
    select(null);
    if (found?.length) view.frame(found);
    else view.fit();
  };
  search.onkeydown = (event) => {
    if (event.key === "Enter" && found?.length) goTo(found[0]);
  };
  select(null);

  return {
    showState(id) {
      const state = graph.states.find((candidate) => candidate.id === id);
      if (!state) return;
      byId("graph").scrollIntoView();
      goTo(state);
    },
    find(query) {
      search.value = query;
      search.oninput();
      byId("graph").scrollIntoView();
      panel.focus({ preventScroll: true });
    },
  };
}
