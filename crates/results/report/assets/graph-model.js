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
    // The way by which the layout reaches it.
    arrival: null,
  }));
  for (const state of states) state.origin = states[state.path?.from];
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

/** The legs of the shortest path that can be taken from a launch, or null if none is known. */
function pathFromLaunch(state) {
  const legs = [];
  for (let to = state; to.path; to = to.origin) {
    if (!to.origin) return legs.reverse();
    legs.push({ from: to.origin, to, steps: to.path.steps.map((step) => data.path_steps[step]) });
  }
  return null;
}

/** A command that takes these steps, or null if the page holds only the words of some. */
function pathCommand(steps) {
  if (!steps.every((step) => step.kind)) return null;
  const json = JSON.stringify({ ...data.path_script, script: [...data.path_script.script, ...steps] });
  return `${data.path_command} '${json.replaceAll("'", "'\\''")}'`;
}

const activityName = (activity) => shortClass(activity) || "Unknown activity";

function labelsOf(state) {
  state.labels ??= [...widgetsOf(state.wireframe ?? [])]
    .filter((widget) => widget.label)
    .sort((a, b) => a.top - b.top)
    .map((widget) => widget.label);
  return state.labels;
}

/** As a campaign file names it. A label that was cut, or that had a secret hidden, can only be matched in part. */
function selectorOf({ id, label }) {
  const [longest] = label.split(/\$\{.*?\}|…$/).sort((a, b) => b.length - a.length);
  const [key, value] = id ? ["id", id] : [longest === label ? "text" : "text_contains", longest.trim()];
  return value ? `{ ${key} = ${JSON.stringify(value)} }` : null;
}

/** The topmost words on the screen, which tell an activity's states apart. */
const stateTitle = (state) => shorten(labelsOf(state).slice(0, 3).join(" · "), 48) || state.id;

/** Best matches first: a whole name, a whole label, part of a name or of a crash, and other words. */
function searchStates(states, query) {
  const [whole, matches] = [query.trim().toLowerCase().replace(/\s+/g, " "), matcher(query)];
  const ranks = [[], [], [], [], []];
  for (const state of states) {
    const { id, activity, screen, crashes } = state;
    const names = [id, screen, activity, shortClass(activity), shortClass(activity).replace(/Activity$/, "")];
    state.names ??= [...names, ...crashes.map((it) => shortClass(it.error))].map((it) => it.toLowerCase());
    state.words ??= labelsOf(state).map((label) => label.toLowerCase());
    const named = state.names.slice(1).join("\n");
    const rank = [
      state.names.includes(whole),
      state.words.includes(whole),
      matches(named),
      crashes.some((crash) => matches(crashText(crash))),
      matches([named, ...state.words].join("\n")),
    ].indexOf(true);
    ranks[rank]?.push(state);
  }
  return ranks.flat();
}
