// Calls into the engine. Inputs are copied into its memory and results out of it, so nothing that a
// caller holds needs freeing.

import type { Module } from "./engine.js";
import type { Tensor } from "./tensors.js";
import { type Floats, type Form, kindOf, product, type Stored, split } from "./tensors.js";

type Argument = number | bigint;

const MOST_BYTES = 2 ** 31;
/** hopsize.h's numbers for each array's real and complex type. */
const TYPES: Record<string, number[]> = {
  Float32Array: [0, 5],
  Float64Array: [1, 6],
  Int16Array: [4],
};

export function typeOf(data: Stored, form: Form): number {
  const type = TYPES[kindOf(data)][form.complex ? 1 : 0];
  if (type === undefined) throw new TypeError("complex numbers must be floats, not Int16Array");
  return type;
}

/** Memory that lasts for one operation. */
export class Scope {
  readonly #cleanups: (() => void)[] = [];

  private constructor(readonly module: Module) {}

  static run<T>(module: Module, body: (scope: Scope) => T): T {
    const scope = new Scope(module);
    try {
      return body(scope);
    } finally {
      for (const cleanup of scope.#cleanups) cleanup();
    }
  }

  /** For a function that returns no status. */
  ask(name: string, ...values: Argument[]): number {
    return this.module[`_${name}`](...values);
  }

  call(name: string, ...values: Argument[]): void {
    const status = this.ask(name, ...values);
    if (status === 0) return;
    const message = this.module.UTF8ToString(this.ask("hopsize_last_error"));
    throw status === 4 ? new Error(message) : new RangeError(message);
  }

  /** For a function whose last argument receives a pointer. */
  pointerFrom(name: string, ...values: Argument[]): number {
    const place = this.allocate(4);
    this.call(name, ...values, place);
    return this.read(Uint32Array, place, 1)[0];
  }

  /** The same for `length` values of int64_t. */
  countsFrom(length: number, name: string, ...values: Argument[]): number[] {
    const place = this.allocate(8 * length);
    this.call(name, ...values, place);
    return this.counts(place, length);
  }

  counts(pointer: number, length: number): number[] {
    return Array.from(this.read(BigInt64Array, pointer, length), Number);
  }

  destroyAfter(destroy: string, pointer: number): number {
    this.#cleanups.push(() => this.ask(destroy, pointer));
    return pointer;
  }

  allocate(bytes: number): number {
    const pointer = bytes < MOST_BYTES ? this.ask("malloc", Math.max(bytes, 1)) : 0;
    if (pointer === 0) {
      throw new RangeError(
        `an array of ${bytes} bytes does not fit: the input and the result share 2 GiB, so a ` +
          "longer signal needs a Stream",
      );
    }
    return this.destroyAfter("free", pointer);
  }

  copy(values: ArrayBufferView): number {
    const pointer = this.allocate(values.byteLength);
    const bytes = new Uint8Array(values.buffer, values.byteOffset, values.byteLength);
    this.module.HEAPU8.set(bytes, pointer);
    return pointer;
  }

  read<T>(
    Kind: { new (buffer: ArrayBuffer): T; BYTES_PER_ELEMENT: number },
    pointer: number,
    length: number,
  ): T {
    const end = pointer + length * Kind.BYTES_PER_ELEMENT;
    return new Kind(this.module.HEAPU8.slice(pointer, end).buffer);
  }

  text(text: string): number {
    if (text.includes("\0")) throw new RangeError(`${JSON.stringify(text)} must hold no zero`);
    return this.copy(new TextEncoder().encode(`${text}\0`));
  }

  /** Null if the clips have one length. */
  lengths({ lengths }: Tensor<unknown>): number {
    return lengths ? this.copy(BigInt64Array.from(lengths, BigInt)) : 0;
  }

  /** Gives a hopsize_array. */
  input(tensor: Tensor<Stored>, form: Form): number {
    const [batch, clip] = split(tensor, form);
    const type = typeOf(tensor.data, form);
    return this.#array(this.copy(tensor.data), type, product(batch), clip, form);
  }

  /** Gives a hopsize_array in the precision that `like` is computed in, and a way to read it. */
  output(like: Stored, batch: number[], clip: number[], form: Form) {
    const Kind = kindOf(like) === "Float64Array" ? Float64Array : Float32Array;
    const shape = [...batch, ...clip, ...(form.complex ? [2] : [])];
    const data = this.allocate(product(shape) * Kind.BYTES_PER_ELEMENT);
    return {
      array: this.#array(data, typeOf(new Kind(), form), product(batch), clip, form),
      read: (): Tensor<Floats> => ({ data: this.read<Floats>(Kind, data, product(shape)), shape }),
    };
  }

  #array(data: number, type: number, clips: number, clip: number[], form: Form): number {
    const [rows, columns] = clip;
    const dense = clip.length === 1 ? [1, clips, rows] : [clips, rows, columns];
    const layout = form.swapped
      ? [clips, columns, rows, rows * columns, 1, columns]
      : [...dense, 0, 0, 0];
    return this.copy(BigInt64Array.from([data, ...layout, 0, type], BigInt));
  }
}
