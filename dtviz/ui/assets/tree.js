// Shows the tree's SVG with pan, zoom and keys, and tells Python which node was picked or folded.

const SMALLEST_READABLE = 0.66;
const NARROW = 430; // pixels, below which Python is asked for a slimmer picture
const ICONS = { out: "M3 8h10", in: "M3 8h10M8 3v10", fit: "M2 6V2h4M10 2h4v4M14 10v4h-4M6 14H2v-4" };
const views = new WeakMap();

export default function ({ parentElement, data, setTriggerValue }) {
  if (!views.has(parentElement)) views.set(parentElement, new View(parentElement));
  views.get(parentElement).update(data, (action, path) => setTriggerValue("event", { action, path }));
}

const pathOf = (element) => element.dataset.node ?? element.dataset.more ?? element.dataset.edge;
const parentOf = (path) => path.slice(0, Math.max(path.lastIndexOf("."), 0));

class View {
  constructor(root) {
    [this.port, this.legend] = [".port", ".legend"].map((name) => root.querySelector(name));
    this.root = root;
    this.pointers = new Map();
    this.buttons = Object.entries(ICONS).map(([name, outline]) => {
      const button = root.querySelector(".tools").appendChild(document.createElement("button"));
      button.name = name;
      button.innerHTML = `<svg viewBox="0 0 16 16" aria-hidden="true"><path d="${outline}"/></svg>`;
      button.onclick = () => (name === "fit" ? this.fit(0) : this.zoom(name === "in" ? 1.3 : 1 / 1.3));
      return button;
    });
    this.port.onclick = (event) => this.dragged || this.press(event.target);
    this.port.onkeydown = (event) => this.key(event);
    this.port.addEventListener("focusin", (event) => this.pointers.size || this.bringIntoView(event.target));
    this.port.onscroll = () => this.port.scrollTo(0, 0);
    this.port.onpointerdown = (event) => this.grab(event);
    this.port.onpointermove = (event) => this.drag(event);
    this.port.onpointerup = this.port.onpointercancel = this.port.onpointerleave = (event) => {
      this.pointers.delete(event.pointerId);
      this.port.classList.remove("moving");
    };
    this.port.addEventListener("wheel", (event) => this.wheel(event), { passive: false });
    new ResizeObserver(() => {
      if (this.svg && this.width !== this.port.clientWidth) this.fit(SMALLEST_READABLE);
    }).observe(this.port);
  }

  update(data, send) {
    const before = this.data;
    Object.assign(this, { data, send });
    for (const button of this.buttons) button.title = button.ariaLabel = data.labels[button.name];
    this.legend.innerHTML = data.legend;
    this.legend.parentElement.classList.toggle("long-legend", this.legend.textContent.length > 70);
    const redrawn = before?.svg !== data.svg;
    if (redrawn) this.draw(before?.tree === data.tree);
    this.mark();
    const selected = this.node(data.selected);
    if (selected && (redrawn || before.selected !== data.selected)) this.bringIntoView(selected);
  }

  draw(sameTree) {
    const focused = this.root.activeElement?.dataset?.node;
    const anchor = sameTree && this.touched ? (this.pressed ?? "") : undefined;
    const was = this.node(anchor)?.getBoundingClientRect();
    this.port.innerHTML = this.data.svg; // made and escaped by dtviz.render.picture.svg
    this.svg = this.port.firstElementChild;
    this.size = [this.svg.width.baseVal.value, this.svg.height.baseVal.value];
    this.hints = new Map([...this.all("node")].map((node) => [node, node.firstElementChild.textContent]));
    if (was && this.node(anchor)) {
      // The visitor has zoomed or panned, so the node they pressed stays where it is.
      this.place();
      const now = this.node(anchor).getBoundingClientRect();
      this.move(was.x + was.width / 2 - now.x - now.width / 2, was.y - now.y);
    } else this.fit(SMALLEST_READABLE);
    this.node(focused)?.focus({ preventScroll: true });
  }

  mark() {
    const { selected, lit, grown, labels } = this.data;
    const split = grown && new Set(grown);
    this.svg.querySelectorAll(".lit-share").forEach((share) => share.remove());
    for (const part of this.svg.querySelectorAll("[data-node], [data-more], [data-edge]")) {
      const path = pathOf(part);
      const source = "more" in part.dataset ? path : parentOf(path);
      const isRoot = part.dataset.node === "";
      part.classList.toggle("ungrown", Boolean(split) && !isRoot && !split.has(source));
      part.classList.toggle("lit", Boolean(lit) && path in lit);
      part.classList.toggle("unlit", Boolean(lit) && !(path in lit));
      if (!("node" in part.dataset)) continue;
      part.classList.toggle("selected", path === selected);
      part.setAttribute("aria-current", path === selected);
      const undecided = Boolean(split) && !split.has(path) && part.ariaExpanded === "true";
      part.classList.toggle("undecided", undecided);
      part.ariaLabel = part.firstElementChild.textContent = undecided ? labels.undecided : this.hints.get(part);
      if (lit?.[path]) {
        const share = part.appendChild(document.createElementNS(this.svg.namespaceURI, "text"));
        share.textContent = lit[path];
        const { x, height } = part.querySelector(".ring");
        const place = { class: "lit-share", x: x.baseVal.value + 4, y: height.baseVal.value + 9 };
        for (const [name, value] of Object.entries(place)) share.setAttribute(name, value);
      }
    }
  }

  all(name) {
    return this.svg?.querySelectorAll(`[data-${name}]`) ?? [];
  }

  node(path) {
    return [...this.all("node")].find((node) => node.dataset.node === path);
  }

  press(target) {
    const box = target.closest("[data-node], [data-more]");
    if (!box) return;
    const path = (this.pressed = pathOf(box));
    if ("more" in box.dataset) this.send("more", path);
    else if (target.closest(".fold")) this.send("fold", path);
    else {
      if (this.data.selectable) {
        for (const node of this.all("node")) node.classList.toggle("selected", node === box);
      }
      this.send(box.ariaExpanded === "false" ? "unfold" : "select", path);
    }
  }

  key(event) {
    const box = event.target.closest("[data-node], [data-more]");
    if (!box || event.ctrlKey || event.metaKey || event.altKey) return;
    const path = pathOf(box);
    const shown = [...this.all("node")].filter((node) => !node.classList.contains("ungrown"));
    const depth = (node) => (pathOf(node) ? pathOf(node).split(".").length : 0);
    const level = shown.filter((node) => depth(node) === depth(box));
    const next = {
      ArrowUp: this.node(parentOf(path)),
      ArrowDown: shown.find((node) => pathOf(node) && parentOf(pathOf(node)) === path),
      ArrowLeft: level[level.indexOf(box) - 1],
      ArrowRight: level[level.indexOf(box) + 1],
    };
    if (event.key in next) next[event.key]?.focus({ preventScroll: true });
    else if (event.key === "Enter" || event.key === " ") this.press(box);
    else if (event.key === "-" && box.ariaExpanded === "true") this.press(box.querySelector(".fold"));
    else return;
    event.preventDefault();
  }

  grab(event) {
    this.pointers.set(event.pointerId, [event.clientX, event.clientY]);
    this.dragged = false;
  }

  drag(event) {
    const last = this.pointers.get(event.pointerId);
    if (!last) return;
    const now = [event.clientX, event.clientY];
    const apart = (one, other) => Math.hypot(one[0] - other[0], one[1] - other[1]);
    if (!this.dragged && apart(now, last) < 5) return;
    this.dragged = this.touched = true;
    this.port.classList.add("moving");
    this.pointers.set(event.pointerId, now);
    const other = [...this.pointers].find(([id]) => id !== event.pointerId)?.[1];
    if (other) this.zoom(apart(now, other) / apart(last, other), other);
    else this.move(now[0] - last[0], now[1] - last[1]);
  }

  wheel(event) {
    if (!event.ctrlKey && !event.metaKey) return; // a plain wheel scrolls the page
    event.preventDefault();
    this.zoom(Math.exp(-Math.max(-40, Math.min(40, event.deltaY)) / 150), [event.clientX, event.clientY]);
  }

  fit(floor) {
    const [wide, high] = this.size;
    const width = (this.width = this.port.clientWidth);
    const { headroom, height: fixed } = this.data; // pictures side by side have one height
    // In a low window the page scrolls a little, rather than the text becoming small.
    const tallest = fixed ?? Math.max(Math.min(high * 0.85, 600), window.innerHeight - headroom);
    this.scale = Math.max(Math.min(width / wide, tallest / high, fixed ? 1 : 1.25), floor);
    const height = fixed ?? Math.max(Math.min(high * this.scale, tallest), 300);
    this.port.style.height = `${height}px`;
    this.touched = false;
    const narrow = width < NARROW;
    if (!fixed && width > 0 && narrow !== this.data.narrow && narrow !== this.askedNarrow) {
      this.send((this.askedNarrow = narrow) ? "narrow" : "wide", "");
    }
    [this.x, this.y] = [(width - wide * this.scale) / 2, 0];
    this.place();
    if (this.x < 0) {
      const [root, port] = [this.node(""), this.port].map((part) => part.getBoundingClientRect());
      const toCentre = port.x + port.width / 2 - root.x - root.width / 2;
      this.move(Math.max(this.x, Math.min(-this.x, toCentre)), 0);
    }
  }

  zoom(factor, point) {
    const port = this.port.getBoundingClientRect();
    const [x, y] = point ? [point[0] - port.x, point[1] - port.y] : [port.width / 2, port.height / 3];
    const ratio = Math.max(0.05, Math.min(4, this.scale * factor)) / this.scale;
    this.scale *= ratio;
    this.touched = true;
    this.move((x - this.x) * (1 - ratio), (y - this.y) * (1 - ratio));
  }

  bringIntoView(element) {
    const [box, port] = [element, this.port].map((part) => part.getBoundingClientRect());
    const shift = (low, high, least, most) => (low < least ? least - low + 24 : high > most ? most - high - 24 : 0);
    if (box.width) {
      this.move(shift(box.left, box.right, port.left, port.right), shift(box.top, box.bottom, port.top, port.bottom));
    }
  }

  move(across, down) {
    // Some of the tree always stays in sight.
    const within = (at, size, room) => Math.max(60 - size * this.scale, Math.min(room - 60, at));
    this.x = within(this.x + across, this.size[0], this.port.clientWidth);
    this.y = within(this.y + down, this.size[1], this.port.clientHeight);
    this.place();
  }

  place() {
    this.svg.style.transform = `translate(${this.x}px, ${this.y}px) scale(${this.scale})`;
  }
}
