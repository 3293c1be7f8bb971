// What TypeScript's own library does not declare.

// biome-ignore lint/suspicious/noExplicitAny: any of WebGPU's objects.
type WebGpu = any;
declare const GPUBufferUsage: Record<string, number>;
declare const GPUMapMode: Record<string, number>;
interface Navigator {
  gpu?: WebGpu;
}

declare class AudioWorkletProcessor {
  port: MessagePort;
}
declare function registerProcessor(name: string, kind: typeof AudioWorkletProcessor): void;
