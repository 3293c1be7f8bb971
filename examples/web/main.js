// The page's state and controls.

import { clock } from "./axes.js";
import { webAssembly, webGpu } from "./engines.js";
import { draw } from "./pictures.js";
import { MOST_MINUTES, Recording } from "./recording.js";
import { decode, listen, Playback } from "./sound.js";

const LEAST_SECONDS = 0.1;
const LIVE_SECONDS = 8;

/** @type {(id: string) => HTMLInputElement} */
const element = (id) => /** @type {HTMLInputElement} */ (document.getElementById(id));
const nextFrame = () => new Promise(requestAnimationFrame);

const loaders = { WebAssembly: webAssembly, WebGPU: webGpu };
/** @type {Record<string, ReturnType<typeof webGpu>>} */
const engines = {};
/** @type {keyof typeof loaders} */
let engineName = "WebAssembly";
let recording = new Recording();
const view = { begin: 0, end: 1 };
let position = 0;
/** @type {Playback | undefined} */
let playback;
/** @type {(() => void) | undefined} */
let stopListening;
/** Counts the user's choices of a source, so that a slow earlier one gives way. */
let choice = 0;
let isAnalyzing = false;
/** @type {Promise<void> | undefined} */
let nextDrawing;

/** @type {(state: "working" | "done" | "failed", text: string) => void} */
function report(state, text) {
  document.body.dataset.state = state;
  element("status").textContent = text;
}

const fail = (/** @type {unknown} */ error) =>
  report("failed", /** @type {Error} */ (error).message);

function redraw() {
  nextDrawing ??= nextFrame().then(() => {
    nextDrawing = undefined;
    draw(recording, view);
    showPosition();
  });
  return nextDrawing;
}

function showPosition() {
  const share = (position - view.begin) / (view.end - view.begin);
  element("stage").style.setProperty("--position", `${100 * share}%`);
  element("clock").textContent = `${clock(position, 1)} / ${clock(recording.seconds, 1)}`;
}

/** @type {(begin: number, seconds: number) => void} */
function look(begin, seconds) {
  const whole = Math.max(recording.seconds, stopListening ? LIVE_SECONDS : LEAST_SECONDS);
  const span = Math.min(Math.max(seconds, LEAST_SECONDS), whole);
  view.begin = Math.min(Math.max(begin, 0), whole - span);
  view.end = view.begin + span;
  redraw();
}

/** What lies at this share of the width stays there. */
function zoom(factor = 1, share = 0.5) {
  const span = view.end - view.begin;
  const next = Math.max(span / factor, LEAST_SECONDS);
  look(view.begin + share * (span - next), next);
}

/** One loop works for whichever recording and engine are the present ones. */
async function analyze() {
  if (isAnalyzing) return;
  isAnalyzing = true;
  try {
    for (let isBehind = true; isBehind; ) {
      const { tracks, isComplete } = recording;
      engines[engineName] ??= loaders[engineName]();
      const engine = await engines[engineName];
      isBehind = tracks !== recording.tracks || (await recording.advance(engine));
      await redraw();
      isBehind ||= tracks !== recording.tracks || isComplete !== recording.isComplete;
    }
    const work = `${engineName} took ${Math.round(recording.milliseconds)} ms`;
    if (recording.isComplete) report("done", work);
  } catch (error) {
    fail(error);
  }
  isAnalyzing = false;
}

function pause() {
  playback?.stop();
  playback = undefined;
  element("play").textContent = "Play";
}

async function play(from = position) {
  pause();
  if (!recording.isComplete || recording.seconds === 0) return;
  const own = new Playback(recording.samples, from, () => {
    pause();
    position = 0;
    showPosition();
  });
  playback = own;
  element("play").textContent = "Pause";
  for (; playback === own; await nextFrame()) {
    const wasInView = position <= view.end;
    position = Math.min(own.seconds, recording.seconds);
    if (wasInView && position > view.end) look(position, view.end - view.begin);
    showPosition();
  }
}

function endListening() {
  if (!stopListening) return;
  stopListening();
  stopListening = undefined;
  element("microphone").textContent = "Use microphone";
  recording.isComplete = true;
  look(0, Infinity);
  analyze();
}

/** @param {string} name */
function startRecording(name) {
  endListening();
  pause();
  recording = new Recording();
  position = 0;
  element("name").textContent = name;
  document.body.classList.add("has-audio");
}

/** @param {File | undefined} file */
async function open(file) {
  if (!file) return;
  const own = ++choice;
  report("working", `Reading ${file.name}…`);
  try {
    const samples = await decode(file);
    if (own !== choice) return;
    startRecording(file.name);
    recording.append(samples);
    recording.isComplete = true;
    look(0, Infinity);
    analyze();
  } catch (error) {
    if (own === choice) fail(error);
  }
}

async function toggleMicrophone() {
  if (stopListening) return endListening();
  const own = ++choice;
  const stop = await listen((samples) => {
    recording.append(samples);
    if (recording.seconds >= 60 * MOST_MINUTES) return endListening();
    look(Infinity, view.end - view.begin);
    analyze();
  });
  if (own !== choice) return stop();
  startRecording("Microphone");
  stopListening = stop;
  element("microphone").textContent = "Stop";
  report("working", "Listening…");
  look(0, LIVE_SECONDS);
}

const stage = /** @type {HTMLElement} */ (element("stage"));
const shareOf = (/** @type {MouseEvent} */ event) =>
  (event.clientX - stage.getBoundingClientRect().left) / stage.clientWidth;

stage.addEventListener("wheel", (event) => {
  event.preventDefault();
  const span = view.end - view.begin;
  look(view.begin + (event.deltaX / stage.clientWidth) * span, span);
  zoom(Math.exp(-event.deltaY / 300), shareOf(event));
});
stage.addEventListener("pointerdown", (down) => {
  if (down.button !== 0) return;
  const [begin, span] = [view.begin, view.end - view.begin];
  let isDrag = false;
  stage.setPointerCapture(down.pointerId);
  stage.onpointermove = (event) => {
    isDrag ||= Math.abs(event.clientX - down.clientX) > 4;
    if (isDrag) look(begin - (shareOf(event) - shareOf(down)) * span, span);
  };
  stage.onpointerup = () => isDrag || play(Math.max(begin + shareOf(down) * span, 0));
});
stage.addEventListener("lostpointercapture", () => {
  stage.onpointermove = stage.onpointerup = null;
});
stage.addEventListener("keydown", (event) => {
  const span = view.end - view.begin;
  const direction = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (direction) look(view.begin + (direction * span) / 4, span);
});
new ResizeObserver(redraw).observe(stage);

element("play").onclick = () => (playback ? pause() : play());
element("zoom-in").onclick = () => zoom(2);
element("zoom-out").onclick = () => zoom(0.5);
element("zoom-all").onclick = () => look(0, Infinity);
element("microphone").onclick = () => toggleMicrophone().catch(fail);
element("engine").onchange = ({ target }) => {
  engineName = /** @type {typeof engineName} */ (/** @type {HTMLInputElement} */ (target).value);
  recording.forgetAnalyses();
  if (recording.isComplete) report("working", `Computing with ${engineName}…`);
  redraw();
  analyze();
};
element("file").onchange = () => {
  open(element("file").files?.[0]);
  element("file").value = "";
};
document.ondragover = (event) => event.preventDefault();
document.ondrop = (event) => {
  event.preventDefault();
  open(event.dataTransfer?.files[0]);
};
