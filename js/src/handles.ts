// The engine's objects that outlast a call: plans, which are cached, and what streams hold.

import type { Module } from "./engine.js";
import type { Scope } from "./memory.js";

const MOST_PLANS = 16;

const isList = (value: unknown): value is ArrayLike<unknown> =>
  Array.isArray(value) || ArrayBuffer.isView(value);

function numbers(name: string, values: unknown): number[] {
  const all = isList(values) ? Array.from(values) : [undefined];
  if (all.every((value) => typeof value === "number")) return all;
  throw new TypeError(`${name} must be a number, a flag, a name, null, or rows of numbers`);
}

/** Gives a hopsize_options. The engine's keyword table checks the names and the values. */
export function keywords(scope: Scope, given: object): number {
  const options = scope.pointerFrom("hopsize_options_create");
  scope.destroyAfter("hopsize_options_destroy", options);
  for (const [name, value] of Object.entries(given)) {
    const set = (setter: string, ...values: (number | bigint)[]) =>
      scope.call(setter, options, scope.text(name), ...values);
    if (typeof value === "number" || typeof value === "boolean") {
      set("hopsize_options_set_number", Number(value));
    } else if (typeof value === "string" || value === null) {
      set("hopsize_options_set_string", scope.text(value ?? "none"));
    } else if (isList(value) && isList(value[0])) {
      const rows = Array.from(value, (row) => numbers(name, row));
      if (rows.some((row) => row.length !== rows[0].length)) {
        throw new RangeError(`the rows of ${name} must have one length`);
      }
      const sizes = [rows.length, rows[0].length].map(BigInt);
      set("hopsize_options_set_matrix", scope.copy(Float64Array.from(rows.flat())), ...sizes);
    } else if (value !== undefined) {
      const values = Float64Array.from(numbers(name, value));
      set("hopsize_options_set_vector", scope.copy(values), BigInt(values.length));
    }
  }
  return options;
}

/** JSON alone would take NaN for null and a typed array for an object, and drop a function. */
function spelled(_name: string, value: unknown): unknown {
  if (isList(value)) return Array.from(value);
  const isPlain = ["object", "string", "boolean", "undefined"].includes(typeof value);
  return isPlain || Number.isFinite(value) ? value : { [typeof value]: String(value) };
}

type Owned = [destroy: string, handle: number];
const caches = new WeakMap<Module, Map<string, Owned>>();

/** The plan that `make` gave for an equal `recipe`. An array in it counts by its present values. */
export function cached(scope: Scope, destroy: string, recipe: unknown, make: () => number): number {
  const plans = caches.get(scope.module) ?? new Map<string, Owned>();
  caches.set(scope.module, plans);
  const key = JSON.stringify([destroy, recipe], spelled);
  const plan = plans.get(key) ?? [destroy, make()];
  // A Map keeps the order of insertion, so its first plan has rested longest.
  plans.delete(key);
  plans.set(key, plan);
  if (plans.size > MOST_PLANS) {
    const [[oldest, owned]] = plans;
    scope.ask(...owned);
    plans.delete(oldest);
  }
  return plan[1];
}

const collected = new FinalizationRegistry<() => void>((destroy) => destroy());

/** One of the engine's objects, which goes when this does, or sooner by `free`. */
export class Handle {
  #pointer: number;
  readonly #destroy: () => void;

  constructor(scope: Scope, destroy: string, pointer: number) {
    this.#pointer = pointer;
    this.#destroy = scope.module[`_${destroy}`].bind(undefined, pointer);
    collected.register(this, this.#destroy, this);
  }

  get pointer(): number {
    if (this.#pointer === 0) throw new TypeError("the stream has been freed");
    return this.#pointer;
  }

  free(): void {
    if (collected.unregister(this)) this.#destroy();
    this.#pointer = 0;
  }
}
