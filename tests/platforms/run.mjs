// Runs the harness as WebAssembly: `node run.mjs HARNESS.wasm < BUNDLE`.
import { readFileSync } from "node:fs";
import { argv, stdin, stdout } from "node:process";
import { buffer as readAll } from "node:stream/consumers";

/** @typedef {{memory: WebAssembly.Memory, buffer: (length: number) => number, report: () => number}} Harness */

const { Module, instantiate } = globalThis.WebAssembly;
const module = new Module(new Uint8Array(readFileSync(argv[2])));

// The `zip` crate links wasm-bindgen, which imports functions. The harness must call none of them.
/** @type {Record<string, Record<string, () => never>>} */
const imports = {};
for (const wanted of Module.imports(module)) {
  (imports[wanted.module] ??= {})[wanted.name] = () => {
    throw new Error(`the harness has called ${wanted.name}`);
  };
}

const instance = await instantiate(module, imports);
const harness = /** @type {Harness} */ (instance.exports);

/** @type {(length: number) => Uint8Array} */
const buffer = (length) => {
  // This comes first, since growing the memory replaces `memory.buffer`.
  const address = harness.buffer(length);
  return new Uint8Array(harness.memory.buffer, address, length);
};

const bundle = await readAll(stdin);
buffer(bundle.length).set(bundle);
stdout.write(buffer(harness.report()));
