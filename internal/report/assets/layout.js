// Where a timeline's bars go. The scripts are joined into one module, in the order of html.go.

const FAILED = 1, RUNNING = 2, CRITICAL = 4, COUNTED = 8, FOLDED = 16;

/**
 * @typedef {object} Packed As timeline.go writes it.
 * @property {number} zero
 * @property {number} span
 * @property {string} zone
 * @property {string[]?} names
 * @property {number[]?} start
 * @property {number[]?} length
 * @property {number[]?} up
 * @property {number[]?} name
 * @property {number[]?} flags
 * @property {[number, number][]?} path
 * @property {Record<number, string>} notes
 * @property {Record<number, string>} links
 */

/** The first of some indexes that passes a test, which all later ones do. @param {number} low @param {number} high @param {(index: number) => boolean} test */
function first(low, high, test) {
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (test(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}

class Bars {
  /** @param {Packed} packed */
  constructor(packed) {
    const count = packed.up?.length ?? 0;
    this.packed = packed;
    this.names = packed.names ?? [];
    this.name = packed.name ?? [];
    this.flags = Uint8Array.from(packed.flags ?? []);
    this.start = new Float64Array(count);
    this.end = new Float64Array(count);
    this.parent = new Int32Array(count);
    // A bar's descendants follow it, up to here.
    this.after = new Int32Array(count);
    for (let i = 0, at = 0; packed.start && packed.length && packed.up && i < count; i++) {
      this.start[i] = at += packed.start[i];
      this.end[i] = at + packed.length[i];
      this.parent[i] = packed.up[i] ? i - packed.up[i] : -1;
    }
    for (let i = count - 1; i >= 0; i--) {
      this.after[i] ||= i + 1;
      if (this.parent[i] >= 0) this.after[this.parent[i]] ||= this.after[i];
    }
    let at = 0;
    this.path = packed.path ?? [];
    this.pathEnd = Float64Array.from(this.path, ([length]) => (at += length));
    const edges = (/** @type {Float64Array} */ times) => {
      const sorted = times.filter((_, i) => this.flags[i] & COUNTED).sort(), sums = new Float64Array(sorted.length + 1);
      for (let i = 0; i < sorted.length; i++) sums[i + 1] = sums[i] + sorted[i];
      return { sorted, sums };
    };
    this.edges = [edges(this.start), edges(this.end)];
    this.row = new Int32Array(count);
    /** The bars of each row, in order of time. @type {number[][]} */
    this.rows = [];
    this.arrange();
  }

  /** @param {number} bar */
  isParent(bar) { return this.after[bar] > bar + 1; }

  /** The time that tasks have worked, up to a moment. @param {number} time */
  workUntil(time) {
    const [began, ended] = this.edges.map(({ sorted, sums }) => {
      const count = first(0, sorted.length, (i) => sorted[i] > time);
      return count * time - sums[count];
    });
    return began - ended;
  }

  /** Gives each bar a row: below its parent, and in the highest lanes that are free for it and its descendants. */
  arrange() {
    const count = this.row.length, height = new Int32Array(count);
    const stack = (/** @type {number} */ from, /** @type {number} */ to) => {
      /** @type {number[]} */
      const busyUntil = [];
      let previous = 0;
      for (let i = from; i < to; i = this.after[i]) {
        // Among very many lanes, only those just after the last one used are searched.
        let lane = busyUntil.length > 256 && busyUntil[0] > this.start[i] ? previous : 0, free = 0;
        for (const limit = lane + 256 + height[i]; free < height[i] && lane + free < busyUntil.length;) {
          if (busyUntil[lane + free] <= this.start[i]) free++;
          else [lane, free] = [lane + free < limit ? lane + free + 1 : busyUntil.length, 0];
        }
        for (let n = 0; n < height[i]; n++) busyUntil[lane + n] = this.end[i];
        this.row[i] = previous = lane;
      }
      return busyUntil.length;
    };
    for (let i = count - 1; i >= 0; i--) {
      if (!this.isParent(i) || this.flags[i] & FOLDED) height[i] = 1;
      else if (this.after[i + 1] < this.after[i]) height[i] = 1 + stack(i + 1, this.after[i]);
      else [this.row[i + 1], height[i]] = [0, 1 + height[i + 1]]; // An only child needs no search.
    }
    this.rows = Array.from({ length: stack(0, count) }, () => []);
    for (let i = 0; i < count; i++) {
      const parent = this.parent[i];
      if (parent >= 0) this.row[i] = this.row[parent] < 0 || this.flags[parent] & FOLDED ? -1 : this.row[i] + this.row[parent] + 1;
      if (this.row[i] >= 0) this.rows[this.row[i]].push(i);
    }
  }

  /** The bar in a row at a moment, give or take, or -1. @param {number} row @param {number} time @param {number} slack */
  at(row, time, slack) {
    const bars = this.rows[row] ?? [];
    const near = (/** @type {number} */ by) => bars[first(0, bars.length, (i) => this.end[bars[i]] >= time - by)];
    return [near(0), near(slack)].find((bar, loose) => this.start[bar] <= time + loose * slack) ?? -1;
  }
}
