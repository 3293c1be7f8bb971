// One analysis of a whole recording, a byte for each level.

const COARSER = 8;

/**
 * The same array if it has room for `length`, or else a larger copy.
 * @template {Uint8Array<ArrayBuffer> | Float32Array<ArrayBuffer>} T
 * @param {T} array
 * @param {number} length
 * @returns {T}
 */
export function withRoom(array, length) {
  if (length <= array.length) return array;
  const Kind = /** @type {new (length: number) => T} */ (array.constructor);
  const larger = new Kind(Math.max(length, Math.ceil(1.5 * array.length)));
  larger.set(array);
  return larger;
}

export class Track {
  frames = 0;
  #bytes = new Uint8Array();
  /**
   * The loudest of each few frames, so that an hour draws as fast as a second.
   * @type {Track | undefined}
   */
  #coarser;

  /**
   * @param {number} values in a frame
   * @param {number} floor the decibels of byte 0
   * @param {number} step the decibels from one byte to the next
   */
  constructor(values, floor, step) {
    this.values = values;
    this.floor = floor;
    this.step = step;
  }

  /** @param {Float32Array} decibels */
  append(decibels) {
    const bytes = new Uint8ClampedArray(decibels.length);
    for (let at = 0; at < bytes.length; at++) bytes[at] = (decibels[at] - this.floor) / this.step;
    this.#append(bytes);
  }

  /** @param {ArrayLike<number>} bytes */
  #append(bytes) {
    this.#bytes = withRoom(this.#bytes, this.frames * this.values + bytes.length);
    this.#bytes.set(bytes, this.frames * this.values);
    this.frames += bytes.length / this.values;
    if (this.frames < COARSER) return;
    this.#coarser ??= new Track(this.values, this.floor, this.step);
    for (let end = (this.#coarser.frames + 1) * COARSER; end <= this.frames; end += COARSER) {
      this.#coarser.#append(this.loudest(end - COARSER, end));
    }
  }

  /** Each value's maximum over these frames, so that no click is lost where they share a pixel. */
  loudest(begin = 0, end = this.frames, result = new Uint8Array(this.values)) {
    const last = Math.min(end, this.frames);
    const from = Math.ceil(begin / COARSER);
    const to = Math.min(Math.floor(last / COARSER), this.#coarser?.frames ?? 0);
    if (from < to) {
      this.#coarser?.loudest(from, to, result);
      this.loudest(begin, from * COARSER, result);
      this.loudest(to * COARSER, last, result);
      return result;
    }
    for (let start = begin * this.values; start < last * this.values; start += this.values) {
      for (let value = 0; value < this.values; value++) {
        result[value] = Math.max(result[value], this.#bytes[start + value]);
      }
    }
    return result;
  }
}
