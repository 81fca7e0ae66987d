// The flame graph: callers above what they call, each frame as wide as its gain or its time.

const FRAME_HEIGHT = 20;
const MOST_FRAMES_DRAWN = 1500;
const NARROWEST_SHARE = 0.002;
/** A frame that hands this much on to one callee only leads the way, and is folded into the top row. */
const TRUNK_SHARE = 0.98;

function chosenTree() {
  const tree = piece(`tree-${chosenMetric()}`);
  if (tree.children) return tree;
  tree.children = tree.parent.map(() => []);
  tree.parent.forEach((parent, frame) => tree.children[parent]?.push(frame));
  tree.gain = tree.gain_ppm;
  tree.time = tree.pays_us.map((pays, i) => pays + tree.worthless_us[i] + tree.unsure_us[i] + tree.out_of_scope_us[i]);
  return tree;
}

const stepOf = (tree, frame) => tree.steps[tree.step[frame]];
const chosenFrame = (tree) => (Array.isArray(tree.children[stateOf("frame")]) ? Number(stateOf("frame")) : 0);

/** With no gain anywhere there is only time to draw. */
const chosenWidth = (tree) => (stateOf("width") === "time" || tree.gain[0] === 0 ? "time" : "gain");

function startFlame() {
  byId("width").addEventListener("change", (event) => go({ width: event.target.value }));
  byId("search").addEventListener("input", (event) => adjust({ search: event.target.value }));
  byId("frames").addEventListener("click", (event) => {
    const frame = event.target.closest(".frame")?.dataset.frame;
    if (frame === undefined) return;
    go({ frame });
    byId("frames").querySelector(`[data-frame="${frame}"]`)?.focus({ preventScroll: true });
  });
}

function showFlame() {
  const tree = chosenTree();
  const [width, frame, search] = [chosenWidth(tree), chosenFrame(tree), stateOf("search")];
  byId("flame").hidden = tree.time[0] === 0;
  byId("search").value = search;
  for (const choice of byId("width").querySelectorAll("input")) {
    choice.checked = choice.value === width;
    choice.disabled = choice.value === "gain" && tree.gain[0] === 0;
  }
  whenChanged("flame", [chosenMetric(), width, frame, search], () => {
    const found = matchesIn(tree, width, search.trim().toLowerCase());
    drawFrames(tree, width, frame, found);
    byId("flame-key").replaceChildren(...flameKey(tree, width));
    byId("found").textContent = foundText(tree, width, found);
  });
  whenChanged("frame", [chosenMetric(), frame], () => byId("frame").replaceChildren(...frameDetail(tree, frame)));
}

/** A frame inside a match is not counted again. */
function matchesIn(tree, width, text) {
  if (!text) return null;
  const steps = tree.steps.map((step) => step.name.toLowerCase().includes(text));
  const isCovered = [];
  let [count, weight] = [0, 0];
  tree.parent.forEach((parent, frame) => {
    const matches = frame > 0 && steps[tree.step[frame]];
    if (matches) count++;
    if (matches && !isCovered[parent]) weight += tree[width][frame];
    isCovered[frame] = matches || isCovered[parent];
  });
  return { steps, count, weight };
}

function foundText(tree, width, found) {
  if (!found) return "";
  if (found.count === 0) return "No frame matches.";
  return `${countText(found.count, "frame")} with ${shareText((100 * found.weight) / tree[width][0])} of the ${width}`;
}

function callersOf(tree, frame) {
  const callers = [];
  for (let at = tree.parent[frame]; at >= 0; at = tree.parent[at]) callers.unshift(at);
  return callers;
}

function endOfTrunk(tree, weights) {
  const next = (frame) => tree.children[frame].find((child) => weights[child] >= TRUNK_SHARE * weights[frame]);
  let frame = 0;
  while (next(frame) !== undefined && tree.children[next(frame)].length > 0) frame = next(frame);
  return frame;
}

function drawFrames(tree, width, zoomed, found) {
  const weights = tree[width];
  const top = zoomed === 0 && !found ? endOfTrunk(tree, weights) : zoomed;
  // The way back out: the whole program, and the nearest callers.
  const above = callersOf(tree, top).filter((frame, i, all) => i === 0 || i >= all.length - (zoomed === 0 ? 0 : 2));
  const placed = [...above, top].map((frame, depth) => ({ frame, depth, left: 0, share: 1 }));
  for (let i = above.length; i < placed.length; i++) {
    const { frame, depth, left } = placed[i];
    let edge = left;
    for (const child of [...tree.children[frame]].sort((a, b) => weights[b] - weights[a])) {
      const share = weights[child] / weights[top];
      if (!(share >= NARROWEST_SHARE)) break;
      placed.push({ frame: child, depth: depth + 1, left: edge, share });
      edge += share;
    }
  }
  const drawn = placed.sort((a, b) => b.share - a.share || a.depth - b.depth).slice(0, MOST_FRAMES_DRAWN);
  drawn.sort((a, b) => a.depth - b.depth || a.left - b.left);
  byId("frames").replaceChildren(...drawn.map((place) => frameButton(tree, width, place, zoomed, found)));
  byId("frames").style.height = `${(drawn.at(-1).depth + 1) * FRAME_HEIGHT}px`;
}

/** The shares of a frame's width that surely pay, that may, and that are worth nothing. The rest is out of scope. */
function frameShares(tree, width, frame) {
  const parts =
    width === "gain"
      ? [tree.sure_ppm[frame], tree.gain[frame] - tree.sure_ppm[frame], 0]
      : [tree.pays_us[frame], tree.unsure_us[frame], tree.worthless_us[frame]];
  return parts.map((part) => (100 * part) / (tree[width][frame] || 1));
}

function frameButton(tree, width, { frame, depth, left, share }, zoomed, found) {
  const step = stepOf(tree, frame);
  const [gain, time] = [gainText(tree.gain[frame] / 1e4), shareText((100 * tree.time[frame]) / tree.time[0])];
  const [pays, unsure, worthless] = frameShares(tree, width, frame);
  const button = el("button.frame", el("span", step.name), share > 0.12 && el("small", width === "gain" ? gain : time));
  button.classList.toggle("line", Boolean(step.line));
  button.classList.toggle("worthless", worthless > 50);
  button.classList.toggle("chosen", frame === zoomed && frame > 0);
  button.classList.toggle("found", frame > 0 && Boolean(found?.steps[tree.step[frame]]));
  button.dataset.frame = frame;
  button.title = `${step.name}\nIts lines gain ${gain} in all, and have ${time} of the time.`;
  button.style.cssText =
    `left:${100 * left}%;width:${100 * share}%;top:${depth * FRAME_HEIGHT}px;` +
    `--pays-to:${pays}%;--unsure-to:${pays + unsure}%;--worthless-to:${pays + unsure + worthless}%`;
  return button;
}

function flameKey(tree, width) {
  const meaning =
    width === "gain"
      ? "Width: the gains of the lines in a frame, each halved on its own. Click a frame to zoom in."
      : tree.gain[0] === 0
        ? "No line has a gain yet, so width is time."
        : "Width: time, as an ordinary profiler shows it. Click a frame to zoom in.";
  const colours = [
    ["pays", "pays"],
    ["unsure", "not enough data"],
    ...(width === "time" ? [["worthless", "worth nothing"], ["outside", "out of scope"]] : []),
  ];
  return [el("li", meaning), ...colours.map(([name, label]) => el("li", el(`span.${name}`), label))];
}

function frameDetail(tree, frame) {
  if (frame === 0) return [];
  const step = stepOf(tree, frame);
  const finding = rowNamed(step.line ? "line" : "subtree", step.line ?? step.name);
  const back = el("button", "Show the whole program");
  back.addEventListener("click", () => go({ frame: 0 }));
  const about = finding && (step.line ? " from all its callers" : " with all that it calls, from all its callers");
  const heading = el("div.frame-heading", el("h3", el("code", step.name), about && el("span.faint", about)), back);
  const missing = el("p.faint", "This frame has no row on the page: it is out of scope, or too small to be listed.");
  return [heading, finding ? detail(finding, chosenRanking()) : missing];
}
