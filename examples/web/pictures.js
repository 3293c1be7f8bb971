// Draws a stretch of a recording.

import { evenTicks, frequency, label, melTicks, timeTicks } from "./axes.js";
import { FRAMES, MELS, RATE } from "./engines.js";

/**
 * @typedef {import("./track.js").Track} Track
 * @typedef {{ begin: number, end: number }} View in seconds
 */

const RANGE_DB = 80;
// From quiet to loud, each brighter than the last.
const COLOURS = [
  [8, 8, 20],
  [44, 20, 92],
  [122, 34, 126],
  [204, 62, 108],
  [248, 134, 78],
  [253, 204, 112],
  [255, 250, 214],
];

/** @param {number} share */
function colour(share) {
  const place = Math.min(Math.max(share, 0), 1) * (COLOURS.length - 1);
  const low = Math.min(Math.floor(place), COLOURS.length - 2);
  const rgb = COLOURS[low].map((value, i) => value + (COLOURS[low + 1][i] - value) * (place - low));
  return new Uint32Array(Uint8Array.of(...rgb, 255).buffer)[0];
}

/**
 * Clears a canvas, and gives the levels under each of its columns.
 * @param {keyof typeof FRAMES} id
 * @param {Track} track
 * @param {View} view
 * @param {number} [rows] by default one for each pixel
 */
function prepare(id, track, { begin, end }, rows) {
  const canvas = /** @type {HTMLCanvasElement} */ (document.getElementById(id));
  const width = Math.max(Math.round(canvas.clientWidth * devicePixelRatio), 1);
  const height = rows ?? Math.round(canvas.clientHeight * devicePixelRatio);
  Object.assign(canvas, { width, height });
  const frameAt = (/** @type {number} */ x) =>
    Math.round(((begin + (x / width) * (end - begin)) * RATE) / FRAMES[id].hop_length);
  const columns = Array.from({ length: width }, (_, x) =>
    track.loudest(frameAt(x), Math.max(frameAt(x + 1), frameAt(x) + 1)),
  );
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  return { context, columns, width, height };
}

/** @type {(id: "spectrogram" | "mel", track: Track, view: View, rows: number) => void} */
function drawLevels(id, track, view, rows) {
  const { context, columns, width } = prepare(id, track, view, rows);
  // Silence would otherwise be its own peak, and the brightest colour.
  const floor = Math.max(Math.max(...track.loudest()) - RANGE_DB / track.step, 0);
  const palette = Uint32Array.from({ length: 256 }, (_, byte) =>
    colour(((byte - floor) * track.step) / RANGE_DB),
  );
  const image = new ImageData(width, rows);
  const pixels = new Uint32Array(image.data.buffer);
  for (const [x, levels] of columns.entries()) {
    for (let row = 0; row < rows; row++)
      pixels[(rows - 1 - row) * width + x] = palette[levels[row]];
  }
  context.putImageData(image, 0, 0);
  label(
    `${id}-levels`,
    evenTicks(-RANGE_DB, 0, 20, (level) => `${level} dB`),
  );
  const stops = COLOURS.map((rgb) => `rgb(${rgb})`);
  document.body.style.setProperty("--levels", `linear-gradient(to top, ${stops})`);
}

/** @type {(track: Track, view: View) => void} */
function drawSpectrogram(track, view) {
  // Up to where the recording has anything to show, since its own rate may have been lower.
  const binHertz = RATE / FRAMES.spectrogram.n_fft;
  const levels = track.loudest();
  const faint = Math.max(...levels) - 60 / track.step;
  const isEmptyAbove = (/** @type {number} */ hertz) =>
    levels.subarray((1.15 * hertz) / binHertz).every((level) => level <= faint);
  const top = [8000, 12000, 16000].find(isEmptyAbove) ?? RATE / 2;
  drawLevels("spectrogram", track, view, Math.round(top / binHertz) + 1);
  label(
    "spectrogram-axis",
    evenTicks(-binHertz / 2, top + binHertz / 2, top > 8000 ? 4000 : 2000, frequency),
  );
}

/** @type {(track: Track, view: View) => void} */
function drawBands(track, view) {
  const { context, columns, height } = prepare("bands", track, view);
  const amplitude = (/** @type {number} */ byte) =>
    byte > 0 ? 10 ** ((track.floor + byte * track.step) / 20) : 0;
  const tallest = Math.max(...Array.from(track.loudest(), amplitude), 1e-3);
  const style = getComputedStyle(document.body);
  const colours = ["--low", "--middle", "--high"].map((name) => style.getPropertyValue(name));
  for (const [x, levels] of columns.entries()) {
    // The tallest first, so that none hides another.
    for (const band of [0, 1, 2].sort((a, b) => levels[b] - levels[a])) {
      const length = (amplitude(levels[band]) / tallest) * height;
      context.fillStyle = colours[band];
      context.fillRect(x, (height - length) / 2, 1, length);
    }
  }
  const text = String(Number(tallest.toPrecision(2)));
  label("bands-axis", [
    [`-${text}`, 0],
    ["0", 0.5],
    [text, 1],
  ]);
}

/** @type {(recording: import("./recording.js").Recording, view: View) => void} */
export function draw({ tracks }, view) {
  drawBands(tracks.bands, view);
  drawSpectrogram(tracks.spectrogram, view);
  drawLevels("mel", tracks.mel, view, MELS.n_mels);
  label("mel-axis", melTicks(MELS));
  const pixels = document.getElementById("times")?.clientWidth ?? 0;
  label("times", timeTicks(view.begin, view.end, pixels));
}
