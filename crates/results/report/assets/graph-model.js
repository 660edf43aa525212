// The state graph as objects: ways in and out, shortest paths from launch, and search.

function buildGraph() {
  const states = data.states.map((state) => ({
    ...state,
    activity: data.texts[state.activity],
    screen: data.texts[state.screen],
    wireframe: data.wireframes[state.wireframe],
    waysIn: [],
    waysOut: [],
    crashes: [],
    // The last way of a shortest path to here.
    arrival: null,
  }));
  const ways = data.transitions.map(([from, to, text, count]) => ({
    from: states[from],
    to: states[to],
    action: data.texts[text],
    count,
  }));
  ways.sort((a, b) => b.count - a.count);
  for (const way of ways) {
    way.from.waysOut.push(way);
    way.to.waysIn.push(way);
  }
  for (const crash of data.crashes.filter((finding) => finding.is_crash)) {
    for (const state of crash.states) states[state].crashes.push(crash);
  }

  // Breadth first from the launch states, then from each state that no recorded way leads to.
  const reached = new Set();
  function spread(roots) {
    const queue = roots.filter((root) => !reached.has(root));
    for (const root of queue) reached.add(root);
    for (const state of queue) {
      for (const way of state.waysOut) {
        if (reached.has(way.to)) continue;
        way.to.arrival = way;
        reached.add(way.to);
        queue.push(way.to);
      }
    }
  }
  spread(states.filter((state) => state.launch));
  for (const state of states) spread([state]);
  return { states: [...reached], ways };
}

/** The fewest recorded ways that lead from a launch to the state, or null if there are none. */
function pathFromLaunch(state) {
  const path = [];
  for (let way = state.arrival; way; way = way.from.arrival) path.push(way);
  path.reverse();
  return (path[0]?.from ?? state).launch ? path : null;
}

const activityName = (activity) => shortClass(activity) || "Unknown activity";

function labelsOf(state) {
  state.labels ??= [...widgetsOf(state.wireframe ?? [])]
    .filter((widget) => widget.label)
    .sort((a, b) => a.top - b.top)
    .map((widget) => widget.label);
  return state.labels;
}

/** The topmost words on the screen, which tell an activity's states apart. */
const stateTitle = (state) => shorten(labelsOf(state).slice(0, 3).join(" · "), 48) || state.id;

/** States named by the query come before those that only show its words somewhere. */
function searchStates(states, query) {
  const exact = states.filter((state) => [state.activity, state.screen].includes(query.trim()));
  if (exact.length) return exact;
  const matches = matcher(query);
  const [named, showing] = [[], []];
  for (const state of states) {
    state.names ??= [state.activity, state.screen, ...state.crashes.map((crash) => crash.error)]
      .join("\n")
      .toLowerCase();
    state.words ??= [state.names, ...labelsOf(state)].join("\n").toLowerCase();
    if (matches(state.names) || state.id === query.trim()) named.push(state);
    else if (matches(state.words)) showing.push(state);
  }
  return named.concat(showing);
}
