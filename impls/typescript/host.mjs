// Loads the `class Grimoire` of a .ts or .js file, reads calls from standard input, and prints each result:
//     node host.mjs FILE
// `grimoire check --class FILE` runs a copy of this file that is embedded in the `grimoire` binary.

import { Console } from "node:console";
import { readFileSync, realpathSync } from "node:fs";
import module from "node:module";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";

/** @typedef {import("./grimoire.ts").Grimoire} Grimoire */
/** @typedef {new (capacity: number) => Grimoire} GrimoireClass */

/** The shell's status for a command that cannot be run. */
const UNUSABLE = 126;

/** @type {(source: string, url: string) => boolean} */
function isModule(source, url) {
  if (/\.m[jt]s$/.test(url) || /^\s*(import\s*[\w{*"']|export[\s{*])/m.test(source)) return true;
  return !/\brequire\s*\(|\bmodule\.exports\b|\bexports\./.test(source);
}

/** @type {(file: string | undefined) => Promise<GrimoireClass>} */
async function loadClass(file) {
  if (!module.registerHooks || !process.features.typescript) {
    throw new Error(`Node 22.18 or later is needed (except 23.0 to 23.5), but this is Node ${process.version}`);
  }
  if (!file) throw new Error("usage: node host.mjs FILE");
  const url = pathToFileURL(realpathSync(file)).href;

  // This line is appended to the file, so that the class is reachable even if the file does not export it.
  const handOver = `\n;globalThis.declaredGrimoire = typeof Grimoire === "function" && Grimoire;`;
  module.registerHooks({
    load(wanted, context, nextLoad) {
      if (wanted !== url) return nextLoad(wanted, context);
      // The file's syntax decides whether it is an ES module, even if a package.json says "commonjs".
      const source = readFileSync(file, "utf8");
      const kind = isModule(source, url) ? "module" : "commonjs";
      const format = /\.[cm]?ts$/.test(url) ? `${kind}-typescript` : kind;
      return { format, source: source + handOver, shortCircuit: true };
    },
  });
  const { Grimoire, default: main } = await import(url);
  const found = Reflect.get(globalThis, "declaredGrimoire") || Grimoire || main?.Grimoire || main;
  if (typeof found !== "function") throw new Error(`${file} has no class Grimoire`);
  return found;
}

/** @type {(Class: GrimoireClass) => void} */
function serve(Class) {
  /** @type {Grimoire} */
  let book;
  let answers = "";
  const flush = () => {
    process.stdout.write(answers);
    answers = "";
  };
  createInterface({ input: process.stdin })
    .on("line", (line) => {
      const [word, name, power, charges] = line.split("#")[0].trim().split(/\s+/);
      const verb = word.toLowerCase();
      let answer;
      if (verb === "") return;
      if (verb === "new") return void (book = new Class(Number(name)));
      if (verb === "prepare") answer = book.prepare(name, Number(power), Number(charges));
      else if (verb === "cast" || verb === "bind" || verb === "unbind") answer = book[verb](name);
      else if (verb === "held") answer = book.held();
      else throw new Error(`unknown verb ${word}`);
      // The answers to all lines that arrived together are sent in one write.
      if (answers === "") setImmediate(flush);
      answers += `${typeof answer === "bigint" ? answer : JSON.stringify(answer)}\n`;
    })
    .on("close", () => setImmediate(() => process.stdout.write("", () => process.exit())));
}

// Standard output carries only the answers, so the class's console output goes to standard error.
globalThis.console = new Console(process.stderr);
serve(
  await loadClass(process.argv[2]).catch((error) => {
    console.error(error instanceof SyntaxError ? error.stack?.split("\n    at ")[0] : String(error));
    process.exit(UNUSABLE);
  }),
);
