// A signal that may still grow, and its analyses so far.

import { FRAMES, MELS, RATE } from "./engines.js";
import { Track, withRoom } from "./track.js";

export const MOST_MINUTES = 30;
/** In one call, which bounds a GPU's buffers and lets the page draw in between. */
const MOST_SAMPLES = 10 * RATE;

const emptyTracks = () => ({
  bands: new Track(3, -80, 1 / 3),
  spectrogram: new Track(FRAMES.spectrogram.n_fft / 2 + 1, -100, 2 / 3),
  mel: new Track(MELS.n_mels, -100, 2 / 3),
});

export class Recording {
  #room = new Float32Array();
  samples = this.#room;
  isComplete = false;
  tracks = emptyTracks();
  /** That the engine has taken. */
  milliseconds = 0;

  get seconds() {
    return this.samples.length / RATE;
  }

  /** @param {Float32Array} more */
  append(more) {
    const length = this.samples.length + more.length;
    this.#room = withRoom(this.#room, length);
    this.#room.set(more, this.samples.length);
    this.samples = this.#room.subarray(0, length);
  }

  forgetAnalyses() {
    this.tracks = emptyTracks();
    this.milliseconds = 0;
  }

  /**
   * Analyses some of the samples that are waiting, and says whether there were any.
   * @param {import("./engines.js").Engine} engine
   */
  async advance(engine) {
    const { tracks, samples, isComplete } = this;
    let hasWorked = false;
    for (const name of /** @type {(keyof typeof FRAMES)[]} */ (Object.keys(FRAMES))) {
      // Frame t is centred on sample t * hop, and zeros lie beyond the ends.
      const { n_fft: size, hop_length: hop } = FRAMES[name];
      const waiting = samples.length - (isComplete ? 0 : size / 2) - tracks[name].frames * hop;
      const frames = Math.ceil(Math.min(waiting, MOST_SAMPLES) / hop);
      if (frames <= 0) continue;
      const first = tracks[name].frames * hop - size / 2;
      const part = new Float32Array((frames - 1) * hop + size);
      part.set(samples.subarray(Math.max(first, 0), first + part.length), Math.max(-first, 0));
      const start = performance.now();
      const decibels = await engine(name, part);
      if (tracks === this.tracks) this.milliseconds += performance.now() - start;
      tracks[name].append(decibels);
      hasWorked = true;
    }
    return hasWorked;
  }
}
