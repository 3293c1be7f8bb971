// What Emscripten makes of the C interface. A pointer is a number, and an int64_t a bigint.

export interface Module {
  /** Another array after the memory has grown. */
  HEAPU8: Uint8Array<ArrayBuffer>;
  UTF8ToString(pointer: number): string;
  [name: `_${string}`]: (...values: (number | bigint)[]) => number;
}

export default function instantiate(options: {
  wasmBinary?: ArrayBuffer | Uint8Array;
}): Promise<Module>;
