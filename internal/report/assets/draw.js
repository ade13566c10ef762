// Drawing a timeline. The cost of a frame depends on the size of the canvas, and not on the number of bars.

const ROW = 20, AXIS = 22, LOAD = 64, MOST_ROWS = 22, MOST_MATCHES_DRAWN = 3000;

/** @param {number} ms */
function lengthText(ms) {
  const seconds = Math.round(ms / 1000), two = (/** @type {number} */ n) => String(Math.floor(n)).padStart(2, "0");
  if (ms < 1000) return `${Math.round(ms)}ms`;
  if (ms < 59950) return `${(ms / 1000).toFixed(1)}s`;
  return seconds < 3600 ? `${Math.floor(seconds / 60)}m ${two(seconds % 60)}s` : `${Math.floor(seconds / 3600)}h ${two((seconds / 60) % 60)}m`;
}

/** What a timeline shows, and how it is drawn. */
class View {
  /** @param {HTMLCanvasElement} canvas @param {Bars} bars */
  constructor(canvas, bars) {
    this.canvas = canvas;
    this.context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    this.bars = bars;
    this.from = 0;
    this.to = bars.packed.span;
    this.scrolled = 0;
    this.chosen = -1;
    /** @type {number[]?} */
    this.matches = null;
    this.top = AXIS + (bars.path.length ? ROW + 8 : 0);
    this.width = 1;
    const zone = bars.packed.zone;
    this.clock = zone && new Intl.DateTimeFormat("en-GB", { timeZone: zone === "Local" ? undefined : zone, timeStyle: "medium" });
    this.style = getComputedStyle(canvas);
  }

  get shownRows() { return Math.max(1, Math.min(this.bars.rows.length, MOST_ROWS)); }
  get perPixel() { return (this.to - this.from) / this.width; }
  /** @param {number} time */
  x(time) { return (time - this.from) / this.perPixel; }
  /** @param {string} name */
  colour(name) { return this.style.getPropertyValue(`--${name}`); }

  /** @param {number} time @param {number} step How finely it need be told. */
  moment(time, step) {
    const decimals = step < 1000 ? (((time % 1000) + 1000) % 1000 / 1000).toFixed(step < 100 ? 3 : 1).slice(1) : "";
    if (this.clock) return this.clock.format(this.bars.packed.zero + time).slice(0, step < 60000 ? 8 : 5) + decimals;
    const seconds = Math.floor(Math.abs(time) / 1000), parts = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60, seconds % 60];
    return (time < 0 ? "-" : "") + parts.slice(this.bars.packed.span >= 3600000 ? 0 : 1).map((n, i) => String(n).padStart(i ? 2 : 1, "0")).join(":") + decimals;
  }

  draw() {
    const { canvas, context } = this, ratio = devicePixelRatio, bottom = this.top + this.shownRows * ROW, height = bottom + LOAD + 8;
    this.width = canvas.clientWidth;
    if (canvas.width !== Math.round(this.width * ratio) || canvas.height !== Math.round(height * ratio)) {
      [canvas.width, canvas.height, canvas.style.height] = [Math.round(this.width * ratio), Math.round(height * ratio), `${height}px`];
    }
    context.setTransform(ratio, 0, 0, ratio, 0, 0);
    context.clearRect(0, 0, this.width, height);
    context.font = "11px system-ui, sans-serif";
    context.textBaseline = "middle";
    this.scrolled = Math.max(0, Math.min(this.scrolled, this.bars.rows.length - this.shownRows));
    this.drawAxis(height);
    this.drawPath();
    this.drawRows();
    this.drawLoad(height);
  }

  /** @param {number} height */
  drawAxis(height) {
    const steps = [1, 2, 5, 10, 20, 50, 100, 200, 500, 1e3, 2e3, 5e3, 1e4, 3e4, 6e4, 12e4, 3e5, 6e5, 18e5, 36e5, 72e5, 108e5, 216e5, 432e5];
    const step = steps.find((step) => step / this.perPixel >= 64) ?? 864e5 * Math.ceil((64 * this.perPixel) / 864e5);
    const origin = this.clock ? this.bars.packed.zero % step : 0;
    for (let time = Math.ceil((this.from + origin) / step) * step - origin; time < this.to; time += step) {
      this.context.fillStyle = this.colour("line");
      this.context.fillRect(Math.round(this.x(time)), 0, 1, height);
      this.context.fillStyle = this.colour("quiet");
      this.context.fillText(this.moment(time, step), this.x(time) + 4, 11);
    }
  }

  /** Calls draw for what shows of some stretches that are in order, at most once a pixel.
   * @param {number} count @param {(i: number) => number} start @param {(i: number) => number} end @param {(i: number, x: number, width: number) => void} draw */
  eachShown(count, start, end, draw) {
    for (let i = first(0, count, (i) => end(i) >= this.from); i < count && start(i) <= this.to;) {
      const left = Math.max(-1, Math.floor(this.x(start(i)))), right = Math.max(left + 1, Math.min(this.width + 1, Math.floor(this.x(end(i)))));
      draw(i, left, right - left);
      const covered = this.from + (right + (right - left > 1 ? 0 : 1)) * this.perPixel;
      i = first(i + 1, count, (i) => end(i) > covered);
    }
  }

  /** @param {string} text @param {number} x @param {number} y @param {number} width */
  label(text, x, y, width) {
    const room = Math.floor((width - 8) / 6.3);
    if (room < 2) return;
    this.context.fillStyle = this.colour("ink");
    this.context.fillText(text.length > room ? `${text.slice(0, room - 1)}…` : text, x + 5, y + ROW / 2, width - 8);
  }

  drawPath() {
    const { bars, context } = this, [critical, quiet] = [this.colour("critical"), this.colour("quiet")];
    this.eachShown(bars.path.length, (i) => bars.pathEnd[i] - bars.path[i][0], (i) => bars.pathEnd[i], (i, x, width) => {
      const [length, bar] = bars.path[i];
      context.fillStyle = bar < 0 ? quiet : critical;
      if (bar >= 0) {
        context.fillRect(x, AXIS, width > 3 ? width - 1 : width + 1, ROW - 1);
        return this.label(`◆ ${bars.names[bars.name[bar]]}`, x, AXIS, width);
      }
      const text = width > 110 ? `waiting ${lengthText(length)}` : "";
      for (let at = x + (text ? 104 : 0); at < x + width; at += 4) context.fillRect(at, AXIS + 4, 1, ROW - 9);
      return this.label(text, x, AXIS, width);
    });
  }

  drawRows() {
    const { bars, context } = this, firstRow = Math.round(this.scrolled);
    const [work, parent, critical, failed, running, ink] = ["work", "parent", "critical", "failed", "running", "ink"].map((name) => this.colour(name));
    const drawBar = (/** @type {number} */ bar, /** @type {number} */ x, /** @type {number} */ width) => {
      const flags = bars.flags[bar], isParent = bars.isParent(bar), y = this.top + (bars.row[bar] - firstRow) * ROW;
      context.fillStyle = flags & FAILED ? failed : flags & CRITICAL ? critical : flags & RUNNING ? running : isParent && !(flags & FOLDED) ? parent : work;
      context.fillRect(x, y, width > 3 ? width - 1 : width + 1, ROW - 1);
      if (flags & (CRITICAL | FAILED)) {
        context.fillStyle = ink;
        context.fillRect(x, flags & FAILED ? y : y + ROW - 3, width > 3 ? width - 1 : width + 1, 2);
      }
      if (width < 20) return;
      const marks = (isParent ? (flags & FOLDED ? "▸ " : "▾ ") : "") + (flags & FAILED ? "✕ " : flags & CRITICAL ? "◆ " : "");
      this.label(marks + bars.names[bars.name[bar]] + (flags & RUNNING ? " (running)" : ""), x, y, width);
    };
    context.globalAlpha = this.matches ? 0.3 : 1;
    for (const row of bars.rows.slice(firstRow, firstRow + this.shownRows)) {
      this.eachShown(row.length, (i) => bars.start[row[i]], (i) => bars.end[row[i]], (i, x, width) => drawBar(row[i], x, width));
    }
    context.globalAlpha = 1;
    let drawn = 0;
    for (const bar of [this.chosen, ...(this.matches ?? [])]) {
      const row = bars.row[bar] - firstRow;
      if (!(bars.row[bar] >= 0 && row >= 0 && row < this.shownRows) || bars.end[bar] < this.from || bars.start[bar] > this.to) continue;
      const x = Math.max(-2, this.x(bars.start[bar])), width = Math.max(2, Math.min(this.width + 2, this.x(bars.end[bar])) - x);
      drawBar(bar, x, width);
      context.strokeStyle = ink;
      if (bar === this.chosen) context.strokeRect(x, this.top + row * ROW, width, ROW - 1);
      if (++drawn > MOST_MATCHES_DRAWN) break;
    }
    if (bars.rows.length > this.shownRows) {
      const scale = (this.shownRows * ROW) / bars.rows.length;
      context.fillStyle = this.colour("quiet");
      context.fillRect(this.width - 4, this.top + firstRow * scale, 3, Math.max(12, this.shownRows * scale));
    }
  }

  /** @param {number} bottom */
  drawLoad(bottom) {
    const { context } = this, means = [];
    for (let x = 0, before = this.bars.workUntil(this.from); x < this.width; x += 2) {
      const until = this.bars.workUntil(this.from + (x + 2) * this.perPixel);
      means.push((until - before) / (2 * this.perPixel));
      before = until;
    }
    const most = Math.max(1, Math.ceil(Math.max(...means) - 0.01));
    context.fillStyle = this.colour("accent");
    context.globalAlpha = 0.55;
    for (const [i, mean] of means.entries()) context.fillRect(2 * i, bottom, 2, (-mean / most) * (LOAD - 16));
    context.globalAlpha = 1;
    context.fillStyle = this.colour("line");
    context.fillRect(0, bottom - LOAD - 2, this.width, 1);
    context.fillStyle = this.colour("quiet");
    context.fillText(`Running at once, 0 to ${most}`, 5, bottom - LOAD + 7);
  }
}
