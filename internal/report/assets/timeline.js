// Panning, zooming, searching and folding a timeline.

/** @type {Set<Timeline>} */
const timelines = new Set();
// One listener for all, so that none keeps alive a timeline that the slider has replaced.
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => {
  for (const timeline of timelines) timeline.redraw();
});

class Timeline {
  /** @param {HTMLElement} figure @param {Bars} bars */
  constructor(figure, bars) {
    const canvas = /** @type {HTMLCanvasElement} */ (figure.querySelector("canvas"));
    const search = /** @type {HTMLInputElement} */ (figure.querySelector("input"));
    this.figure = figure;
    this.bars = bars;
    this.view = new View(canvas, bars);
    this.detail = /** @type {HTMLElement} */ (figure.querySelector(".detail"));
    this.pending = false;
    for (const button of figure.querySelectorAll("button")) button.onclick = () => this.press(button.dataset.key ?? "");
    canvas.onkeydown = (event) => {
      if (!event.ctrlKey && !event.metaKey && !event.altKey && this.press(event.key)) event.preventDefault();
    };
    search.oninput = () => this.find(search.value);
    search.onkeydown = (event) => {
      if (event.key === "Enter") this.step(event.shiftKey ? -1 : 1);
    };
    this.followPointer(canvas);
    new ResizeObserver(() => this.redraw()).observe(figure);
    this.view.draw();
  }

  redraw() {
    if (this.pending) return;
    this.pending = true;
    requestAnimationFrame(() => {
      this.pending = false;
      this.view.draw();
      this.figure.dataset.view = `${Math.round(this.view.from)} ${Math.round(this.view.to)} ${this.bars.rows.length}`;
    });
  }

  /** Shows a stretch of time, on the timelines of this one's group too. @param {number} from @param {number} length */
  show(from, length) {
    const span = this.bars.packed.span, group = this.figure.dataset.group;
    length = Math.min(span, Math.max(length, Math.min(span, 5)));
    from = Math.max(0, Math.min(from, span - length));
    for (const other of timelines) {
      if (other !== this && (!group || other.figure.dataset.group !== group)) continue;
      [other.view.from, other.view.to] = [from, from + length];
      other.redraw();
    }
  }

  /** @param {number} factor @param {number} x The pixel that stays where it is. */
  zoom(factor, x) {
    const { from, to, perPixel } = this.view;
    this.show(from + x * perPixel * (1 - factor), (to - from) * factor);
  }

  /** @param {number} x @param {number} y */
  pan(x, y) {
    const { from, to, perPixel } = this.view;
    this.view.scrolled += y / ROW;
    this.show(from + x * perPixel, to - from);
  }

  /** Reports whether the key means anything. @param {string} key */
  press(key) {
    const { view, bars } = this, middle = view.width / 2;
    const foldAll = (/** @type {(bar: number) => boolean} */ folded) => {
      bars.flags = bars.flags.map((flags, bar) => (folded(bar) ? flags | FOLDED : flags & ~FOLDED));
      this.rearrange();
    };
    /** @type {Record<string, (() => void) | undefined>} */
    const actions = {
      "+": () => this.zoom(0.5, middle), "=": () => this.zoom(0.5, middle), "-": () => this.zoom(2, middle), 0: () => this.show(0, Infinity),
      arrowleft: () => this.pan(-middle / 4, 0), arrowright: () => this.pan(middle / 4, 0), arrowup: () => this.pan(0, -3 * ROW), arrowdown: () => this.pan(0, 3 * ROW),
      f: () => foldAll((bar) => bars.isParent(bar)), u: () => foldAll(() => false), n: () => this.step(1), p: () => this.step(-1), enter: () => this.fold(view.chosen),
    };
    const action = actions[key.toLowerCase()];
    action?.();
    return Boolean(action);
  }

  rearrange() {
    this.bars.arrange();
    this.redraw();
  }

  /** @param {number} bar */
  fold(bar) {
    if (bar < 0 || !this.bars.isParent(bar)) return;
    this.bars.flags[bar] ^= FOLDED;
    this.rearrange();
  }

  /** @param {string} text */
  find(text) {
    const { bars, view } = this, wanted = text.trim().toLowerCase(), named = bars.names.map((name) => name.toLowerCase().includes(wanted));
    view.matches = wanted ? [...bars.name.keys()].filter((bar) => named[bars.name[bar]]) : null;
    view.chosen = -1;
    this.detail.textContent = view.matches ? `${view.matches.length.toLocaleString("en")} found. Enter goes to each.` : "";
    this.redraw();
  }

  /** Chooses the next or the previous bar of those found, or of all, and brings it into view. @param {number} by */
  step(by) {
    const { bars, view } = this, matches = view.matches, count = matches?.length ?? bars.row.length;
    if (!count) return;
    const now = matches ? matches.indexOf(view.chosen) : view.chosen, next = (Math.max(now, by > 0 ? -1 : 0) + by + count) % count;
    const bar = matches ? matches[next] : next;
    view.chosen = bar;
    if (bars.row[bar] < 0) {
      for (let above = bars.parent[bar]; above >= 0; above = bars.parent[above]) bars.flags[above] &= ~FOLDED;
      bars.arrange();
    }
    const length = bars.end[bar] - bars.start[bar], shown = Math.max(1.2 * length, Math.min(view.to - view.from, 30 * Math.max(length, 1)));
    view.scrolled = bars.row[bar] - view.shownRows / 2;
    this.show(bars.start[bar] + length / 2 - shown / 2, shown);
    this.describe(bar);
  }

  /** @param {number} bar */
  describe(bar) {
    const { bars, view } = this, flags = bars.flags[bar], address = bars.packed.links[bar];
    this.detail.textContent = bar < 0 ? "" : [
      `${bars.names[bars.name[bar]]}: ${lengthText(bars.end[bar] - bars.start[bar])} from ${view.moment(bars.start[bar], 100)}`,
      flags & FAILED && "failed", flags & RUNNING && "still running", flags & CRITICAL && "on the critical path",
      bars.parent[bar] >= 0 && `in ${bars.names[bars.name[bars.parent[bar]]]}`, bars.packed.notes[bar],
    ].filter(Boolean).join(" · ");
    if (address) this.detail.append(" · ", Object.assign(document.createElement("a"), { href: address, textContent: "Open this run" }));
  }

  /** @param {HTMLCanvasElement} canvas */
  followPointer(canvas) {
    const { view, bars } = this;
    const barAt = (/** @type {MouseEvent} */ { offsetX, offsetY }) => {
      const time = view.from + offsetX * view.perPixel, row = Math.floor((offsetY - view.top) / ROW);
      if (row < 0) return offsetY < AXIS ? -1 : bars.path[first(0, bars.path.length, (i) => bars.pathEnd[i] >= time)]?.[1] ?? -1;
      return row < view.shownRows ? bars.at(row + Math.round(view.scrolled), time, 2 * view.perPixel) : -1;
    };
    let moved = 0, last = { x: 0, y: 0 };
    canvas.onpointerdown = (event) => {
      canvas.setPointerCapture(event.pointerId);
      [moved, last] = [0, { x: event.clientX, y: event.clientY }];
    };
    canvas.onpointermove = (event) => {
      if (!canvas.hasPointerCapture(event.pointerId)) return view.chosen < 0 && !view.matches ? this.describe(barAt(event)) : undefined;
      const [x, y] = [last.x - event.clientX, last.y - event.clientY];
      [moved, last] = [moved + Math.abs(x) + Math.abs(y), { x: event.clientX, y: event.clientY }];
      return this.pan(x, y);
    };
    canvas.onclick = (event) => {
      if (moved > 4) return;
      view.chosen = barAt(event);
      this.describe(view.chosen);
      this.redraw();
    };
    canvas.ondblclick = (event) => this.fold(barAt(event));
    canvas.addEventListener("wheel", (event) => {
      const sideways = event.shiftKey ? event.deltaY || event.deltaX : event.deltaX;
      if (event.ctrlKey || event.metaKey) this.zoom(Math.exp(event.deltaY / 250), event.offsetX);
      else if (event.shiftKey || Math.abs(sideways) > Math.abs(event.deltaY)) this.pan(sideways, 0);
      else return;
      event.preventDefault();
    }, { passive: false });
  }
}

/** @param {HTMLElement} figure */
async function openTimeline(figure) {
  const text = atob((figure.dataset.bars ?? "").replaceAll("-", "+").replaceAll("_", "/")), bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  const packed = await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
  if (!figure.isConnected) return;
  const timeline = new Timeline(figure, new Bars(packed));
  timelines.add(timeline);
  timeline.redraw();
}
