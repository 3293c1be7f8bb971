// The labels beside the pictures.

/** @typedef {[text: string, share: number]} Tick */

/** @type {(id: string, ticks: Tick[]) => void} */
export function label(id, ticks) {
  const labels = ticks.map(([text, share]) => {
    const span = document.createElement("span");
    span.textContent = text.replace("-", "−");
    span.style.setProperty("--at", `${100 * share}%`);
    return span;
  });
  document.getElementById(id)?.replaceChildren(...labels);
}

/** @type {(begin: number, end: number, step: number, text: (at: number) => string) => Tick[]} */
export function evenTicks(begin, end, step, text) {
  const first = Math.ceil(begin / step);
  return Array.from({ length: Math.floor(end / step) - first + 1 }, (_, index) => {
    const at = (first + index) * step;
    return [text(at), (at - begin) / (end - begin)];
  });
}

/** @type {(hertz: number) => string} */
export const frequency = (hertz) => (hertz < 1000 ? `${hertz} Hz` : `${hertz / 1000} kHz`);

/** @type {(seconds: number, digits: number) => string} */
export function clock(seconds, digits) {
  const rounded = Number(seconds.toFixed(digits));
  const rest = (rounded % 60).toFixed(digits).padStart(digits > 0 ? digits + 3 : 2, "0");
  return `${Math.floor(rounded / 60)}:${rest}`;
}

/** @type {(begin: number, end: number, pixels: number) => Tick[]} */
export function timeTicks(begin, end, pixels) {
  const steps = [0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300];
  const step = steps.find((seconds) => (seconds / (end - begin)) * pixels > 70) ?? 600;
  return evenTicks(begin, end, step, (at) => clock(at, step < 0.1 ? 2 : step < 1 ? 1 : 0));
}

/** @type {(filters: { n_mels: number, fmax: number }) => Tick[]} */
export function melTicks({ n_mels: rows, fmax }) {
  // Slaney's scale is linear up to 1 kHz.
  const mel = (/** @type {number} */ hertz) =>
    hertz < 1000 ? hertz * 0.015 : 15 + (27 * Math.log(hertz / 1000)) / Math.log(6.4);
  return [500, 1000, 2000, 4000].map((hertz) => [
    frequency(hertz),
    ((mel(hertz) / mel(fmax)) * (rows + 1) - 0.5) / rows,
  ]);
}
