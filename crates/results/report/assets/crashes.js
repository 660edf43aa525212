// The list of crashes: its filter, and each crash's pictures, drawn when it is first opened.

const CRASHES_AT_FIRST = 10;

/** A step's screenshot, if the browser can decode it, and all else that `screenCanvas` needs. */
async function loadFrame(display, frame) {
  const image = await new Promise((resolve) => {
    if (frame.picture === null) return resolve(null);
    const picture = element("img", {
      onload: () => resolve(picture),
      onerror: () => resolve(null),
    });
    picture.src = data.pictures[frame.picture];
  });
  return {
    image,
    wireframe: data.wireframes[frame.wireframe],
    display,
    action: frame.action,
    caption: frame.caption,
  };
}

function enlarge(frames, captions, index) {
  const viewer = byId("viewer");
  const canvas = element("div");
  const caption = element("p", { ariaLive: "polite" });
  const earlier = button("", () => show(index - 1), "‹ Earlier");
  const later = button("", () => show(index + 1), "Later ›");
  function show(wanted) {
    index = clamp(wanted, 0, frames.length - 1);
    canvas.replaceChildren(screenCanvas(frames[index], 360));
    caption.textContent = `${index + 1} of ${frames.length}: ${captions[index]}`;
  }
  const close = button("", () => viewer.close(), "Close");
  viewer.replaceChildren(
    canvas,
    caption,
    element("div", { className: "switch" }, earlier, close, later),
  );
  viewer.onkeydown = (event) => {
    const move = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (move) show(index + move);
  };
  viewer.onclick = (event) => {
    if (event.target === viewer) viewer.close();
  };
  show(index);
  viewer.showModal();
}

function developCrash(crash, details) {
  if (crash.states.length) {
    const href = `#state-${data.states[crash.states[0]].id}`;
    const link = element("a", { className: "link", href }, "show in the graph");
    details.querySelector(".facts").append(element("li", {}, link));
  }
  details.querySelectorAll(".command").forEach(withCopyButton);
  developFilm(details.querySelector(".replay"), crash.replay);
  developFilm(details.querySelector(".found .film"), crash);
}

async function developFilm(film, shots) {
  if (!film) return;
  const frames = await Promise.all(shots.frames.map((frame) => loadFrame(shots.display, frame)));
  const steps = [...film.children];
  const captions = steps.map((step) => step.querySelector("p").lastChild.textContent);
  steps.forEach((step, index) => {
    const canvas = screenCanvas(frames[index], 150);
    const frame = button("frame", () => enlarge(frames, captions, index), canvas);
    frame.ariaLabel = `Enlarge step ${index + 1}`;
    step.classList.toggle("wide", canvas.classList.contains("wide"));
    step.prepend(frame);
  });
}

/** In lowercase, all that a search for the crash may name. */
function crashText(crash) {
  const parts = byId(`crash-${crash.name}`).querySelectorAll(".badge, .what, .message, .stack");
  crash.text ??= [crash.name, ...[...parts].map((part) => part.textContent)].join("\n").toLowerCase();
  return crash.text;
}

/** Returns a function that opens the crash with a given element id. */
function startCrashes() {
  const [filter, more] = [byId("crash-filter"), byId("more-crashes")];
  const rows = data.crashes.map((crash) => {
    const details = byId(`crash-${crash.name}`);
    let isDeveloped = false;
    details.ontoggle = () => {
      if (!details.open || isDeveloped) return;
      isDeveloped = true;
      developCrash(crash, details);
    };
    details.ontoggle();
    return { details, text: crashText(crash) };
  });
  const newOnes = document.querySelectorAll(".crash > summary :is(.new, .regression)").length;
  let limit = Math.max(CRASHES_AT_FIRST, newOnes);

  function update() {
    const matches = matcher(filter.value);
    let found = 0;
    for (const { details, text } of rows) details.hidden = !(matches(text) && ++found <= limit);
    more.hidden = found <= limit;
    more.textContent = `Show all ${number(found)}`;
    byId("no-crash-matches").hidden = found > 0;
  }

  filter.hidden = rows.length < 4;
  filter.oninput = update;
  more.onclick = () => {
    const hidden = rows.filter((row) => row.details.hidden);
    limit = Infinity;
    update();
    hidden.find((row) => !row.details.hidden).details.querySelector("summary").focus();
  };
  update();
  return (id) => {
    const index = rows.findIndex((row) => row.details.id === id);
    if (index < 0) return;
    const { details } = rows[index];
    if (details.hidden) {
      [filter.value, limit] = ["", index < limit ? limit : Infinity];
      update();
    }
    details.open = true;
    details.scrollIntoView();
    details.querySelector("summary").focus({ preventScroll: true });
  };
}
