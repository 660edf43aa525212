// The panel beside the graph: search results, or the selected state. It offers by keyboard and in
// words all that the canvas shows.

const ROWS_AT_A_TIME = 40;

/** A list that grows on request, since a state can have thousands of ways in. */
function growingList(items, row, className = "") {
  const list = element("ol", { className });
  const more = button("choice more", () => (grow().querySelector("button, a") ?? byId("panel")).focus());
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
  let [found, selected] = [null, null];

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
    const legs = pathFromLaunch(state);
    if (!legs) return [small("The traces hold no path to here that can be taken from a launch.")];
    const rows = [{ words: "Launch the app", to: legs[0]?.from ?? state }];
    for (const { to, steps } of legs) {
      const isLast = (index) => index === steps.length - 1;
      rows.push(...steps.map(({ words }, index) => ({ words, to: isLast(index) && to })));
    }
    const row = ({ words, to }) =>
      to ? choice(to, words, `to ${to.bubble.name}`) : element("span", { className: "choice" }, element("span", {}, words));
    const command = pathCommand(legs.flatMap((leg) => leg.steps));
    const box = () => element("div", { className: "command" }, element("pre", { tabIndex: 0 }, command));
    return [
      growingList(rows, row, "route"),
      ...(command ? [withCopyButton(box())] : []),
      small("The path joins steps that phones took at different times. It can miss if the screen needs data from other steps."),
    ];
  }

  function widgets(state) {
    const named = [...widgetsOf(state.wireframe ?? [])].filter(selectorOf);
    const row = (it) => element("li", {}, element("code", {}, selectorOf(it)), small([it.look.name, it.label].filter(Boolean).join(": ")));
    const summary = element("summary", {}, `Widgets and their selectors (${named.length})`);
    return element("details", { className: "widgets", hidden: !named.length }, summary, element("ul", {}, ...named.map(row)));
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
      widgets(state),
      ...section("Crashes", state.crashes, crashRow),
      heading("Shortest path from launch"),
      ...route(state),
      ...section("Ways out", state.waysOut, (way) => wayRow(way, "to", way.to)),
      ...section("Ways in", state.waysIn, (way) => wayRow(way, "from", way.from)),
    ];
  }

  function select(state) {
    panel.replaceChildren(...(state ? details(state) : overview()));
    panel.scrollTop = 0;
    view.show(state, found && new Set(found));
    if (state) showInAddress(`#state-${state.id}`);
    else if (location.hash.startsWith("#state-") && selected) showInAddress("#graph");
    selected = state;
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
