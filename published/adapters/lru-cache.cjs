// An adapter that lets `grimoire check --plain --exec` test npm's lru-cache, version 7 and later:
//     node lru-cache.cjs lru|weighted|weighted-anew|ttl
// Check `weighted` with --weighted, and `ttl` with --expire-after-write 100ms. `weighted-anew` removes
// a key before each put, which hides one of the two bugs of 7.8.1. The package is looked for in NODE_PATH.

const { createInterface } = require("node:readline");
const library = require("lru-cache");

const LRUCache = library.LRUCache ?? library;
const [kind, isAnew] = process.argv[2].split("-");
/** @type {(value: number) => number} */
const weightOf = (value) => value % 2 ** 32;

// The clock starts at 1, because lru-cache treats a start time of 0 as no start time.
let now = 1;
/** @type {[number, number][]} */
let evictions = [];
let cache;

/** @type {(capacity: number) => object} */
function optionsFor(capacity) {
  if (kind === "weighted") return { maxSize: capacity, sizeCalculation: weightOf };
  const expiry = kind === "ttl" && { ttl: 100, ttlResolution: 0, perf: { now: () => now } };
  return { max: capacity, dispose: (value, key) => evictions.push([key, value]), ...expiry };
}

/** @type {Record<string, (first: number, second: number) => unknown>} */
const calls = {
  put: (key, value) => {
    // Early versions store an entry that is too heavy, or keep the key's old value.
    const isTooHeavy = kind === "weighted" && weightOf(value) > cache.maxSize;
    if (isTooHeavy || isAnew) cache.delete(key);
    if (!isTooHeavy) cache.set(key, value);
  },
  get: (key) => cache.get(key),
  remove: (key) => [cache.peek(key), cache.delete(key)][0],
  len: () => cache.size,
  peek: (key) => cache.peek(key),
  contains: (key) => cache.has(key),
  clear: () => cache.clear(),
  keys_oldest_first: () => [...cache.rkeys()],
  departures: () => (kind === "weighted" ? "not offered" : evictions.splice(0)),
  wait_ms: (milliseconds) => void (now += milliseconds),
};

createInterface({ input: process.stdin }).on("line", (line) => {
  const [verb, ...words] = line.split(" ");
  const [first, second] = words.map(Number);
  if (verb === "new") {
    [cache, evictions] = [new LRUCache(optionsFor(first)), []];
  } else {
    console.log(JSON.stringify(verb in calls ? (calls[verb](first, second) ?? null) : "not offered"));
  }
});
