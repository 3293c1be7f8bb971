// The spectrogram's pixels, its axes and its colour scale.

const RANGE_DB = 80;
const MAX_COLUMNS = 2400;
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

function colour(share) {
  const place = (share > 0 ? share : 0) * (COLOURS.length - 1);
  const low = Math.min(Math.floor(place), COLOURS.length - 2);
  return COLOURS[low].map((value, i) => value + (COLOURS[low + 1][i] - value) * (place - low));
}

/** Where frames share a column, the loudest is drawn, so that no click is lost. */
function paint(canvas, [mels, frames], values, floor) {
  const columns = Math.min(frames, MAX_COLUMNS);
  const image = new ImageData(columns, mels);
  for (let mel = 0; mel < mels; mel++) {
    for (let column = 0; column < columns; column++) {
      const start = (at) => mel * frames + Math.floor((at * frames) / columns);
      const level = Math.max(...values.subarray(start(column), start(column + 1)));
      const pixel = (mels - 1 - mel) * columns + column;
      image.data.set([...colour((level - floor) / RANGE_DB), 255], 4 * pixel);
    }
  }
  Object.assign(canvas, { width: columns, height: mels });
  canvas.getContext("2d").putImageData(image, 0, 0);
}

/** Each tick is its text and its share of the axis. */
function label(id, ticks) {
  const labels = ticks.map(([text, share]) => {
    const span = document.createElement("span");
    span.textContent = text;
    span.style.setProperty("--at", `${100 * share}%`);
    return span;
  });
  document.getElementById(id).replaceChildren(...labels);
}

function frequencyTicks(centres) {
  return [250, 500, 1000, 2000, 4000, 8000, 16000].flatMap((hertz) => {
    const above = centres.findIndex((centre) => centre >= hertz);
    if (above < 1) return [];
    const row = above - (centres[above] - hertz) / (centres[above] - centres[above - 1]);
    return [[hertz < 1000 ? `${hertz} Hz` : `${hertz / 1000} kHz`, (row + 0.5) / centres.length]];
  });
}

function timeTicks(frames, frameSeconds) {
  const duration = frames * frameSeconds;
  const steps = [0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600];
  const step = steps.find((seconds) => duration / seconds < 9) ?? 1800;
  const text = (seconds) =>
    duration < 60
      ? `${Number(seconds.toFixed(2))} s`
      : `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
  return Array.from({ length: Math.floor((duration - frameSeconds) / step) + 1 }, (_, i) => [
    text(i * step),
    (i * step + frameSeconds / 2) / duration,
  ]);
}

export function draw({ shape, values }, frequencies, frameSeconds) {
  const peak = values.reduce((most, value) => (value > most ? value : most), -Infinity);
  // Silence would otherwise be its own peak, and the brightest colour.
  const floor = Math.max(peak - RANGE_DB, -100);
  paint(document.getElementById("picture"), shape, values, floor);
  label("frequencies", frequencyTicks(frequencies));
  label("times", timeTicks(shape[1], frameSeconds));
  const levels = [0, 1, 2, 3].map((i) => 20 * (Math.ceil(floor / 20) + i));
  label(
    "levels",
    levels.map((level) => [`${level} dB`.replace("-", "−"), (level - floor) / RANGE_DB]),
  );
  const stops = COLOURS.map((rgb) => `rgb(${rgb})`);
  document.getElementById("scale").style.background = `linear-gradient(to top, ${stops})`;
}
