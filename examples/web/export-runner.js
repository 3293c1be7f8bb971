// Runs any WGSL export of hopsize from its manifest; see docs/export.md.

/**
 * @typedef {number | string | [string, ...unknown[]]} Formula
 * @typedef {Record<string, number>} Sizes
 * @typedef {{ name: string, value?: Formula, default?: Formula, min: Formula, max: Formula }} Size
 * @typedef {{ name: string, role: string, bytes: Formula, file: string, shape: Formula[] }} Buffer
 * @typedef {{ file: string, entry_point: string, groups: Formula, max_groups: number,
 *   bindings: { buffer: string }[], parameters: { value: Formula }[] }} Step
 * @typedef {{ version: number, language: string, sizes: Size[], buffers: Buffer[], steps: Step[] }}
 *   Manifest
 */

/** @type {Record<string, (a: number, b: number) => number>} */
const operators = {
  "+": (a, b) => a + b,
  "-": (a, b) => a - b,
  "*": (a, b) => a * b,
  "/": (a, b) => Math.floor(a / b),
  ceil_div: (a, b) => Math.ceil(a / b),
  min: Math.min,
  max: Math.max,
};

/** @type {(formula: Formula, sizes: Sizes) => number} */
function evaluate(formula, sizes) {
  if (Array.isArray(formula)) {
    const [name, a, b] = /** @type {[string, Formula, Formula]} */ (formula);
    return operators[name](evaluate(a, sizes), evaluate(b, sizes));
  }
  return typeof formula === "string" ? sizes[formula] : formula;
}

/** @type {(manifest: Manifest, given: Sizes) => Sizes} */
function resolveSizes(manifest, given) {
  /** @type {Sizes} */
  const sizes = {};
  for (const size of manifest.sizes) {
    const value = evaluate(size.value ?? given[size.name] ?? size.default, sizes);
    const [min, max] = [evaluate(size.min, sizes), evaluate(size.max, sizes)];
    if (size.value === undefined && !(value >= min && value <= max)) {
      throw new RangeError(`${size.name} is ${value}, but must be from ${min} to ${max}`);
    }
    sizes[size.name] = value;
  }
  return sizes;
}

/**
 * Fetches and compiles the export in `folder`.
 * @param {WebGpu} device
 * @param {string} folder
 */
export async function loadExport(device, folder) {
  const get = async (/** @type {string} */ file) => {
    const response = await fetch(`${folder}/${file}`, { cache: "no-cache" });
    if (!response.ok) throw new Error(`${folder}/${file} is missing`);
    return response;
  };
  /** @type {Manifest} */
  const manifest = await (await get("manifest.json")).json();
  if (![1, 2].includes(manifest.version) || manifest.language !== "wgsl") {
    throw new Error(`${folder} is not a WGSL export of version 1 or 2`);
  }
  /** @type {Record<string, Uint8Array>} */
  const tables = {};
  for (const { name, role, file } of manifest.buffers) {
    if (role === "table") tables[name] = new Uint8Array(await (await get(file)).arrayBuffer());
  }
  /** @type {WebGpu[]} */
  const pipelines = [];
  for (const { file, entry_point: entryPoint } of manifest.steps) {
    const module = device.createShaderModule({ code: await (await get(file)).text() });
    for (const { type, lineNum, message } of (await module.getCompilationInfo()).messages) {
      if (type === "error") throw new Error(`${file}:${lineNum}: ${message}`);
    }
    const compute = { module, entryPoint };
    pipelines.push(await device.createComputePipelineAsync({ layout: "auto", compute }));
  }

  /**
   * From the caller's sizes and the inputs, by name, to each output's `shape` and `bytes`.
   * @param {Sizes} given
   * @param {Record<string, ArrayBufferView>} inputs
   */
  async function run(given, inputs) {
    const sizes = resolveSizes(manifest, given);
    const { STORAGE, UNIFORM, COPY_SRC, COPY_DST, MAP_READ } = GPUBufferUsage;
    /** @type {WebGpu[]} */
    const created = [];
    /** @type {(size: number, usage: number, contents?: ArrayBufferView) => WebGpu} */
    const create = (size, usage, contents) => {
      const limit = device.limits.maxStorageBufferBindingSize;
      if (size > limit) throw new RangeError(`this needs ${size} bytes; the GPU allows ${limit}`);
      const buffer = device.createBuffer({ size, usage, mappedAtCreation: Boolean(contents) });
      created.push(buffer);
      if (contents) {
        const { buffer: memory, byteOffset, byteLength } = contents;
        new Uint8Array(buffer.getMappedRange()).set(new Uint8Array(memory, byteOffset, byteLength));
        buffer.unmap();
      }
      return buffer;
    };

    const outputs = [];
    let fault;
    device.pushErrorScope("validation");
    try {
      /** @type {Record<string, WebGpu>} */
      const buffers = {};
      for (const { name, bytes } of manifest.buffers) {
        const contents = inputs[name] ?? tables[name];
        buffers[name] = create(evaluate(bytes, sizes), STORAGE | COPY_SRC, contents);
      }
      const encoder = device.createCommandEncoder();
      const pass = encoder.beginComputePass();
      manifest.steps.forEach((step, index) => {
        const groups = evaluate(step.groups, sizes);
        pass.setPipeline(pipelines[index]);
        for (let first = 0; first < groups; first += step.max_groups) {
          const known = { ...sizes, first_group: first };
          const parameters = Int32Array.from(step.parameters, (p) => evaluate(p.value, known));
          const entries = [
            ...step.bindings.map((binding) => buffers[binding.buffer]),
            create(parameters.byteLength, UNIFORM, parameters),
          ].map((buffer, binding) => ({ binding, resource: { buffer } }));
          const layout = pipelines[index].getBindGroupLayout(0);
          pass.setBindGroup(0, device.createBindGroup({ layout, entries }));
          pass.dispatchWorkgroups(Math.min(step.max_groups, groups - first));
        }
      });
      pass.end();
      for (const { name, shape } of manifest.buffers.filter(({ role }) => role === "output")) {
        const copy = create(buffers[name].size, MAP_READ | COPY_DST);
        encoder.copyBufferToBuffer(buffers[name], 0, copy, 0, copy.size);
        outputs.push({ name, copy, shape: shape.map((length) => evaluate(length, sizes)) });
      }
      device.queue.submit([encoder.finish()]);
    } catch (error) {
      fault = error;
    }

    try {
      const refusal = await device.popErrorScope();
      if (fault || refusal) throw fault ?? new Error(refusal.message);
      /** @type {Record<string, { shape: number[], bytes: ArrayBuffer }>} */
      const results = {};
      for (const { name, copy, shape } of outputs) {
        await copy.mapAsync(GPUMapMode.READ);
        results[name] = { shape, bytes: copy.getMappedRange().slice(0) };
      }
      return results;
    } finally {
      for (const buffer of created) buffer.destroy();
    }
  }

  return { manifest, run };
}
