// Serves the `class Grimoire` of a .ts or .js file over the script protocol:
//     node host.mjs FILE
// `grimoire check --class FILE` runs a copy of this file that is built into it.

import { Console } from "node:console";
import { readFileSync, realpathSync } from "node:fs";
import module from "node:module";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";

/** @typedef {import("./grimoire.ts").Grimoire} Grimoire */
/** @typedef {new (capacity: number) => Grimoire} GrimoireClass */

/** The shell's status for a command that cannot be run. */
const UNUSABLE = 126;

/** @type {(file: string | undefined) => Promise<GrimoireClass>} */
async function loadClass(file) {
  const [major, minor] = process.versions.node.split(".").map(Number);
  if (major < 22 || (major === 22 && minor < 18)) {
    throw new Error(`Node 22.18 or later is needed, and this is ${process.version}`);
  }
  if (!file) throw new Error("usage: node host.mjs FILE");
  const url = pathToFileURL(realpathSync(file)).href;

  // One more line at its end hands the class over, whether the file exports it or not.
  const handOver = `\n;globalThis.declaredGrimoire = typeof Grimoire === "function" && Grimoire;`;
  module.registerHooks({
    load(wanted, context, nextLoad) {
      const loaded = nextLoad(wanted, context);
      return wanted === url ? { ...loaded, source: readFileSync(file, "utf8") + handOver } : loaded;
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
      // One write for all the lines that arrived together.
      if (answers === "") setImmediate(flush);
      answers += `${typeof answer === "bigint" ? answer : JSON.stringify(answer)}\n`;
    })
    .on("close", () => setImmediate(() => process.stdout.write("", () => process.exit())));
}

// Standard output is for answers alone.
globalThis.console = new Console(process.stderr);
serve(
  await loadClass(process.argv[2]).catch((error) => {
    console.error(error instanceof SyntaxError ? error.stack?.split("\n    at ")[0] : String(error));
    process.exit(UNUSABLE);
  }),
);
