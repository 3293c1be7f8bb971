// The arrays that callers give and get.

export type Floats = Float32Array<ArrayBuffer> | Float64Array<ArrayBuffer>;
type Single = Float32Array | Int16Array | readonly number[];
type Integers = Int8Array | Uint8Array | Uint16Array | Int32Array | Uint32Array;
export type Values = Single | Float64Array | Integers;

/** A dense array, with its last axis fastest. Complex numbers have a last axis of 2. */
export interface Tensor<Data = Float32Array<ArrayBuffer>> {
  data: Data;
  shape: number[];
  /** For clips that differ in length: each one's own samples or frames. Zeros follow them. */
  lengths?: number[];
}

/** One row, a list of rows, or any shape. */
export type Input<Data = Values> = Data | readonly Data[] | Tensor<Data>;
/** Floats in [-1, 1], or 16-bit PCM. */
export type Audio = Input<Single | Float64Array>;
/** Has the precision that the input is computed in. */
export type Result<Given> = Tensor<
  Given extends Input<Single> ? Float32Array<ArrayBuffer> : Float64Array<ArrayBuffer>
>;

const STORED = { Float32Array, Float64Array, Int16Array };
export type Stored = Float32Array | Float64Array | Int16Array;

export const product = (shape: number[]) => shape.reduce((all, length) => all * length, 1);

/** Unlike `instanceof`, this knows the arrays of another frame. */
export const kindOf = (value: unknown) => Object.prototype.toString.call(value).slice(8, -1);

export function count(name: string, value: unknown): number {
  if (typeof value !== "number" || !Number.isSafeInteger(value) || value < 0) {
    throw new RangeError(`${name}=${String(value)} must be a whole number, from 0 on`);
  }
  return value;
}

function stored(values: unknown, name: string, isAudio: boolean): Stored {
  const kind = kindOf(values);
  if (kind in STORED) return values as Stored;
  if (Array.isArray(values)) {
    const odd = values.findIndex((value) => typeof value !== "number");
    if (odd < 0) return Float32Array.from(values);
    throw new TypeError(`${name}[${odd}] is ${kindOf(values[odd])}, but must be a number`);
  }
  if (!isAudio && /^(Int|Uint)\d+Array$/.test(kind)) return Float64Array.from(values as Integers);
  throw new TypeError(
    `${name} is ${kind}, but must be Float32Array, Float64Array, Int16Array or an array of ` +
      "numbers; a list of such rows; or { data, shape }",
  );
}

function stacked(rows: Stored[], name: string): Tensor<Stored> {
  const kinds = [...new Set(rows.map(kindOf))];
  if (kinds.length > 1) {
    throw new TypeError(`the rows of ${name} are ${kinds.join(" and ")}, but must be of one type`);
  }
  const lengths = rows.map((row) => row.length);
  const longest = lengths.reduce((most, length) => Math.max(most, length));
  const data = new STORED[kinds[0] as keyof typeof STORED](rows.length * longest);
  for (const [index, row] of rows.entries()) data.set(row, index * longest);
  const isRagged = lengths.some((length) => length < longest);
  return { data, shape: [rows.length, longest], ...(isRagged && { lengths }) };
}

/** Integers other than PCM are refused as audio, and otherwise taken at face value. */
export function adopt(given: Input, name: string, isAudio = true): Tensor<Stored> {
  if (Array.isArray(given) && typeof given[0] === "object") {
    return stacked(
      given.map((row, index) => stored(row, `${name}[${index}]`, isAudio)),
      name,
    );
  }
  if (!Array.isArray((given as Tensor | undefined)?.shape)) {
    const data = stored(given, name, isAudio);
    return { data, shape: [data.length] };
  }
  const tensor = given as Tensor<Values>;
  const data = stored(tensor.data, `${name}.data`, isAudio);
  const shape = tensor.shape.map((length) => count(`an axis of ${name}`, length));
  if (product(shape) !== data.length) {
    throw new RangeError(`${name} has the shape [${shape}], but ${data.length} values`);
  }
  const lengths = tensor.lengths && Array.from(tensor.lengths, (own) => count("a length", own));
  return { data, shape, ...(lengths && { lengths }) };
}

/** How the engine reads the last axes of a tensor. */
export interface Form {
  /** One clip's axes, without that of complex numbers. */
  axes: string[];
  complex?: boolean;
  /** The engine has the two axes in the other order. */
  swapped?: boolean;
}

export const SAMPLES: Form = { axes: ["samples"] };

/** The leading axes, and those of one clip. */
export function split({ shape, lengths }: Tensor<unknown>, form: Form): [number[], number[]] {
  const names = form.complex ? [...form.axes, "2"] : form.axes;
  const first = shape.length - names.length;
  if (first < 0 || (form.complex && shape.at(-1) !== 2)) {
    throw new RangeError(`the shape [${shape}] must be [..., ${names.join(", ")}]`);
  }
  const batch = shape.slice(0, first);
  if (lengths && lengths.length !== product(batch)) {
    throw new RangeError(`there are ${lengths.length} lengths, but ${product(batch)} clips`);
  }
  return [batch, shape.slice(first, first + form.axes.length)];
}

export function refuseLengths({ lengths }: Tensor<unknown>): void {
  if (lengths) throw new RangeError(`the clips have ${lengths} items, but must have one length`);
}

/** Interleaved channels would read as a great many clips. */
export function refuseTransposed({ shape, lengths }: Tensor<unknown>): void {
  const [rows, columns] = shape.slice(-2);
  if (!lengths && columns > 0 && columns <= 32 && columns * 64 <= rows) {
    throw new RangeError(
      `the shape [${shape}] looks like [samples, channels], but samples must be the last axis; ` +
        "for so many short clips, give their lengths too",
    );
  }
}
