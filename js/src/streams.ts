// The operations on chunks. A stream's first chunk settles its leading axes and its type.

import type { Module } from "./engine.js";
import { Handle } from "./handles.js";
import { Scope, typeOf } from "./memory.js";
import { type Estimate, frequenciesOf, peaksOf, psdOf } from "./operations.js";
import type { PeakOptions } from "./options.js";
import {
  analysisOnly,
  type Options,
  type Plan,
  type Recipe,
  unnormalized,
  welch,
} from "./plans.js";
import type { Floats, Form, Input, Result, Stored, Tensor } from "./tensors.js";
import {
  adopt,
  count,
  product,
  refuseLengths,
  refuseTransposed,
  SAMPLES,
  split,
} from "./tensors.js";

/** What the chunks are like. */
interface Chunks {
  like: Stored;
  batch: number[];
  clip: number[];
}

const ONE_SIGNAL: Chunks = { like: new Float32Array(), batch: [], clip: [] };

/** Keeps the first `counts[clip]` places of this axis in each clip, and zeros after them. */
function trimmed(room: Tensor<Floats>, axis: number, counts: number[]): Tensor<Floats> {
  const most = counts.reduce((longest, length) => Math.max(longest, length));
  const rows = product(room.shape.slice(0, axis));
  const width = product(room.shape.slice(axis + 1));
  const data = room.data.slice(0, rows * most * width).fill(0);
  for (let row = 0; row < rows; row++) {
    const start = row * room.shape[axis] * width;
    const length = counts[Math.floor((row * counts.length) / rows)] * width;
    data.set(room.data.subarray(start, start + length), row * most * width);
  }
  const shape = room.shape.map((length, index) => (index === axis ? most : length));
  return { data, shape, ...(counts.some((length) => length < most) && { lengths: counts }) };
}

/** The engine's stream. One is made at once, so that bad options fail early. */
class Opened {
  chunks = ONE_SIGNAL;
  handle: Handle;
  #isSettled = false;

  constructor(
    scope: Scope,
    readonly open: (scope: Scope, chunks: Chunks) => Handle,
  ) {
    this.handle = open(scope, ONE_SIGNAL);
  }

  push<T>(scope: Scope, chunk: Tensor<Stored>, form: Form, body: (stream: number) => T): T {
    const [batch, clip] = split(chunk, form);
    const earlier = this.handle.pointer;
    if (this.#isSettled) {
      if (`${batch}` === `${this.chunks.batch}`) return body(earlier);
      throw new RangeError(
        `a chunk has the leading axes [${batch}], but the first had [${this.chunks.batch}]`,
      );
    }
    if (form === SAMPLES) refuseTransposed(chunk);
    const chunks = { like: chunk.data.slice(0, 0), batch, clip };
    const fresh = this.open(scope, chunks);
    this.handle.free();
    [this.handle, this.chunks] = [fresh, chunks];
    const result = body(fresh.pointer);
    this.#isSettled = true;
    return result;
  }
}

const sizesOf = ({ like, batch }: Chunks, form: Form) => [
  BigInt(product(batch)),
  typeOf(like, form),
  0,
];

const oneOrAll = (stream?: number) => BigInt(stream === undefined ? -1 : count("stream", stream));

/** Joined end to end, the results of the pushes and of `finish` have the bits of one call. */
export class Stream {
  /** In samples: the delay between an input and the last result that it completes. */
  readonly latency: number;
  readonly #module: Module;
  readonly #whole: (scope: Scope) => Plan;
  readonly #plan: Plan;
  readonly #opened: Opened;

  /** @internal */
  constructor(module: Module, recipe: Recipe, { normalize = true, ...given }: Options) {
    const options = structuredClone(given);
    const whole = (scope: Scope) => recipe(scope, options);
    const streamed = (scope: Scope) =>
      normalize ? whole(scope) : unnormalized(scope, whole(scope));
    const open = (scope: Scope, chunks: Chunks) => {
      const { handle, input, stream } = streamed(scope);
      const [create, ...values] = stream(chunks.clip);
      const pointer = scope.pointerFrom(create, handle, ...values, ...sizesOf(chunks, input));
      return new Handle(scope, "hopsize_stream_destroy", pointer);
    };
    this.#module = module;
    this.#whole = whole;
    this.#plan = Scope.run(module, streamed);
    this.#opened = Scope.run(module, (scope) => new Opened(scope, open));
    [this.latency] = Scope.run(module, (scope) =>
      scope.countsFrom(1, "hopsize_stream_latency", this.#opened.handle.pointer),
    );
  }

  /**
   * Gives the results that became complete; there may be none. Leading axes are independent
   * streams, which `lengths` lets advance unevenly. `istft_polar` takes the phases too.
   */
  push<Given extends Input>(chunk: Given, phase?: Given): Result<Given> {
    const { input } = this.#plan;
    const given = adopt(chunk, "chunk");
    const items = split(given, input)[1][input.swapped ? 1 : 0];
    const parts = phase === undefined ? [given] : [given, adopt(phase, "phase")];
    const push = parts.length > 1 ? "hopsize_stream_push_polar" : "hopsize_stream_push";
    return Scope.run(this.#module, (scope) =>
      this.#opened.push(scope, given, input, (stream) => {
        const values = [stream, ...parts.map((part) => scope.input(part, input))];
        const { batch } = this.#opened.chunks;
        return this.#advance(scope, items, batch, push, ...values, scope.lengths(given));
      }),
    ) as Result<Given>;
  }

  /** Gives the results that waited for the end, of one stream or of all, and starts a new clip. */
  finish(stream?: number): Tensor<Floats> {
    const { handle, chunks } = this.#opened;
    const batch = stream === undefined ? chunks.batch : [];
    return Scope.run(this.#module, (scope) =>
      this.#advance(scope, 0, batch, "hopsize_stream_finish", handle.pointer, oneOrAll(stream)),
    );
  }

  /** Forgets the clip of one stream, or of all. */
  reset(stream?: number): void {
    Scope.run(this.#module, (scope) =>
      scope.call("hopsize_stream_reset", this.#opened.handle.pointer, oneOrAll(stream)),
    );
  }

  /** Applies the steps that `normalize: false` left out to all of one clip's frames. */
  normalize<Given extends Input>(frames: Given): Result<Given> {
    const given = adopt(frames, "frames");
    return Scope.run(this.#module, (scope) => {
      const { handle, output } = analysisOnly(this.#whole(scope));
      const normalizer = scope.pointerFrom("hopsize_normalizer_create", handle);
      scope.destroyAfter("hopsize_normalizer_destroy", normalizer);
      const input = scope.input(given, output);
      scope.call("hopsize_normalizer_measure", normalizer, input);
      const [, ...clip] = scope.countsFrom(3, "hopsize_js_normalized_shape", normalizer);
      const out = scope.output(given.data, [], clip, output);
      scope.call("hopsize_normalizer_apply", normalizer, input, 0n, out.array);
      return out.read() as Result<Given>;
    });
  }

  /** Gives its memory back now, without waiting for the garbage collector. */
  free(): void {
    this.#opened.handle.free();
  }

  #advance(scope: Scope, items: number, batch: number[], ...call: Parameters<Scope["call"]>) {
    const { handle, chunks } = this.#opened;
    const { shape, output, growing } = this.#plan;
    const [room] = scope.countsFrom(1, "hopsize_stream_max_results", handle.pointer, BigInt(items));
    const out = scope.output(chunks.like, batch, shape(room, chunks.clip), output);
    const counts = scope.allocate(8 * product(batch));
    scope.call(...call, out.array, counts, 0);
    return trimmed(out.read(), batch.length + growing, scope.counts(counts, product(batch)));
  }
}

/** A running estimate, which is at any time what `welch` gives for the signal so far. */
export class WelchStream {
  readonly #module: Module;
  readonly #opened: Opened;
  readonly #frequencies: Float64Array<ArrayBuffer>;

  /** @internal */
  constructor(module: Module, given: object) {
    const options = structuredClone(given);
    const open = (scope: Scope, chunks: Chunks) => {
      const values = [welch(scope, options), ...sizesOf(chunks, SAMPLES)];
      const pointer = scope.pointerFrom("hopsize_welch_stream_create", ...values);
      return new Handle(scope, "hopsize_welch_stream_destroy", pointer);
    };
    this.#module = module;
    this.#opened = Scope.run(module, (scope) => new Opened(scope, open));
    this.#frequencies = Scope.run(module, (scope) => frequenciesOf(scope, welch(scope, options)));
  }

  /** The complete segments so far. An estimate needs one. */
  get segments(): number {
    return this.#run((scope, stream) =>
      scope.countsFrom(1, "hopsize_welch_stream_segments", stream),
    )[0];
  }

  push(chunk: Input): void {
    const given = adopt(chunk, "chunk", false);
    refuseLengths(given);
    Scope.run(this.#module, (scope) =>
      this.#opened.push(scope, given, SAMPLES, (stream) =>
        scope.call("hopsize_welch_stream_push", stream, scope.input(given, SAMPLES), 0),
      ),
    );
  }

  psd() {
    return this.#run((scope) => psdOf(scope, this.#estimate(scope), this.#frequencies.slice()));
  }

  peaks(options: PeakOptions & { k?: number } = {}) {
    return this.#run((scope) => peaksOf(scope, this.#estimate(scope), { ...options }));
  }

  reset(): void {
    this.#run((scope, stream) => scope.call("hopsize_welch_stream_reset", stream));
  }

  /** Gives its memory back now, without waiting for the garbage collector. */
  free(): void {
    this.#opened.handle.free();
  }

  #run<T>(body: (scope: Scope, stream: number) => T): T {
    return Scope.run(this.#module, (scope) => body(scope, this.#opened.handle.pointer));
  }

  #estimate(scope: Scope): Estimate {
    const stream = this.#opened.handle.pointer;
    return {
      ...this.#opened.chunks,
      psd: (out) => scope.call("hopsize_welch_stream_psd", stream, out, 0),
      peaks: (...values) => scope.call("hopsize_welch_stream_peaks", stream, ...values, 0),
    };
  }
}
