/** A Grimoire in TypeScript: a map from names to spells, and a binary min-heap of the unbound spells. */

interface Spell {
  readonly name: string;
  power: number;
  charges: number;
  lastUsed: number;
  /** The spell's index in the heap, or BOUND if the spell is bound and so is not in the heap. */
  place: number;
}

const BOUND = -1;

function goesBefore(a: Spell, b: Spell): boolean {
  return a.power === b.power ? a.lastUsed < b.lastUsed : a.power < b.power;
}

/** Every call but `held` is O(log n). Numbers are exact up to 2^53 - 1. */
export class Grimoire {
  readonly #capacity: number;
  readonly #spells = new Map<string, Spell>();
  /** The root is the next spell to evict. */
  readonly #heap: Spell[] = [];
  #clock = 0;

  constructor(capacity: number) {
    this.#capacity = capacity;
  }

  prepare(name: string, power: number, charges: number): boolean {
    const held = this.#spells.get(name);
    if (held) {
      held.power = power;
      held.charges = charges;
      this.#use(held);
      return true;
    }
    if (this.#spells.size >= this.#capacity) {
      const candidate = this.#heap.at(0);
      if (!candidate || candidate.power > power) return false;
      this.#forget(candidate);
    }
    const spell: Spell = { name, power, charges, lastUsed: ++this.#clock, place: BOUND };
    this.#spells.set(name, spell);
    this.#enterHeap(spell);
    return true;
  }

  /** Spends a charge and returns how many are left, or -1 if the spell is not stored. */
  cast(name: string): number {
    const spell = this.#spells.get(name);
    if (!spell) return -1;
    if (--spell.charges === 0) this.#forget(spell);
    else this.#use(spell);
    return spell.charges;
  }

  bind(name: string): boolean {
    const spell = this.#spells.get(name);
    if (spell) this.#leaveHeap(spell);
    return spell !== undefined;
  }

  unbind(name: string): boolean {
    const spell = this.#spells.get(name);
    if (spell?.place === BOUND) this.#enterHeap(spell);
    return spell !== undefined;
  }

  held(): string[] {
    return [...this.#spells.keys()].sort();
  }

  #use(spell: Spell): void {
    spell.lastUsed = ++this.#clock;
    if (spell.place !== BOUND) this.#settle(spell, spell.place);
  }

  #forget(spell: Spell): void {
    this.#leaveHeap(spell);
    this.#spells.delete(spell.name);
  }

  #enterHeap(spell: Spell): void {
    this.#settle(spell, this.#heap.push(spell) - 1);
  }

  #leaveHeap(spell: Spell): void {
    if (spell.place === BOUND) return;
    const last = this.#heap.pop();
    if (last && last !== spell) this.#settle(last, spell.place);
    spell.place = BOUND;
  }

  /** Moves the hole at `place` up or down to where the spell belongs, and puts it there. */
  #settle(spell: Spell, place: number): void {
    const heap = this.#heap;
    for (;;) {
      const parent = (place - 1) >> 1;
      const left = 2 * place + 1;
      const child = left + 1 < heap.length && goesBefore(heap[left + 1], heap[left]) ? left + 1 : left;
      let next: number;
      if (place > 0 && goesBefore(spell, heap[parent])) next = parent;
      else if (child < heap.length && goesBefore(heap[child], spell)) next = child;
      else break;
      heap[place] = heap[next];
      heap[place].place = place;
      place = next;
    }
    heap[place] = spell;
    spell.place = place;
  }
}
