// Shows the tree's SVG with pan, zoom, keys and search. It knows nothing of Streamlit.
//
//   new TreeViewer(root, page).update(data, send)
//
// `root` holds tree.html and tree.css. Given the `page` that scrolls, the picture may reach down
// to the bottom of the window. `send(action, value)` hears of "select", "fold", "unfold" and
// "more" with a node's path, and of "direction", "find" and "room"; it may answer with `update`.
// `data` needs `svg`, `legend`, `labels` and `smallestScale`; ui/widgets/picture.py has the rest.

const ICONS = {
  down: "M8 2v5M3 13V7h10v6",
  right: "M2 8h4M13 3H6v10h7M6 8h7",
  out: "M3 8h10",
  in: "M3 8h10M8 3v10",
  fit: "M2 6V2h4M10 2h4v4M14 10v4h-4M6 14H2v-4",
  expand: "M9.5 2H14v4.5M14 2 9.5 6.5M6.5 14H2V9.5M2 14l4.5-4.5",
};
const NODES = "[data-node], [data-more]";
const LEAST_HEIGHT = 260;

const pathOf = (element) => element.dataset.node ?? element.dataset.more ?? element.dataset.edge;
const parentOf = (path) => path.slice(0, Math.max(path.lastIndexOf("."), 0));
const stepsOf = (path) => (path ? path.split(".").map(Number) : []);
const isOnTheWayTo = (path, end) => path === "" || `${end}.`.startsWith(`${path}.`);
const boxOf = (element) => (element.querySelector(".ring") ?? element).getBoundingClientRect();

// Whether depth-first growth reaches one node before another.
function comesBefore(one, other) {
  const [a, b] = [stepsOf(one), stepsOf(other)];
  const at = a.findIndex((step, depth) => step !== b[depth]);
  return at < 0 ? a.length < b.length : a[at] < b[at];
}

class TreeViewer {
  constructor(root, page) {
    Object.assign(this, { root, page, host: root.host ?? root, pointers: new Map() });
    for (const name of ["frame", "port", "legend", "tools"]) this[name] = root.querySelector(`.${name}`);
    this.menu = this.tools.querySelector("select");
    this.menu.onchange = () => this.find();
    this.buttons = Object.fromEntries(Object.keys(ICONS).map((name) => [name, this.addButton(name)]));
    this.frame.onkeydown = (event) => this.key(event);
    this.port.onclick = (event) => this.dragged || this.press(event.target);
    this.port.addEventListener("focusin", (event) => this.pointers.size || this.bringIntoView([event.target]));
    this.port.onscroll = () => this.port.scrollTo(0, 0);
    this.port.onpointerdown = (event) => this.grab(event);
    this.port.onpointermove = (event) => this.drag(event);
    this.port.onpointerup = this.port.onpointercancel = this.port.onpointerleave = (event) => {
      this.pointers.delete(event.pointerId);
      this.port.classList.remove("moving");
    };
    this.port.addEventListener("wheel", (event) => this.wheel(event), { passive: false });
    // What comes to stand above the picture changes the size of the page's contents.
    const observer = new ResizeObserver(() => requestAnimationFrame(() => this.resized()));
    for (const part of [this.port, ...(page ? [page, ...page.children] : [])]) observer.observe(part);
  }

  addButton(name) {
    const button = this.tools.appendChild(document.createElement("button"));
    button.name = name;
    button.innerHTML = `<svg viewBox="0 0 16 16" aria-hidden="true"><path d="${ICONS[name]}"/></svg>`;
    const actions = {
      in: () => this.zoom(1.3),
      out: () => this.zoom(1 / 1.3),
      fit: () => this.fit(0),
      expand: () => this.expand(!this.expanded),
    };
    button.onclick = actions[name] ?? (() => this.send("direction", name));
    return button;
  }

  update(data, send = () => {}) {
    const before = this.data;
    if (String(before?.room) !== String(data.room)) this.host.removeAttribute("data-resizing");
    Object.assign(this, { data, send });
    this.legend.innerHTML = data.legend;
    this.frame.classList.toggle("long-legend", this.legend.textContent.length > 60);
    this.frame.classList.toggle("stepping", Boolean(data.step));
    const sameTree = before?.tree === data.tree;
    const redrawn = !sameTree || before?.svg !== data.svg;
    if (redrawn) {
      this.fillMenu(sameTree);
      this.draw(sameTree);
      // Another picture would undo what the visitor has just opened.
      if (this.opened === undefined) this.reportRoom();
    }
    this.labelButtons();
    this.mark();
    const moved = before?.selected !== data.selected || before?.step?.made !== data.step?.made;
    const opened = redrawn ? this.opened : undefined;
    if (redrawn && this.menu.value && opened === undefined) this.bringIntoView(this.found());
    else if (redrawn || moved) this.showWithChildren(opened ?? data.selected);
    if (redrawn) this.opened = undefined;
  }

  labelButtons() {
    for (const [name, button] of Object.entries(this.buttons)) {
      button.title = button.ariaLabel = this.data.labels[name === "expand" && this.expanded ? "collapse" : name];
      if (name === "down" || name === "right") button.ariaPressed = name === this.svg.dataset.direction;
    }
    this.buttons.expand.ariaPressed = Boolean(this.expanded);
  }

  fillMenu(sameTree) {
    const [chosen, groups] = [this.menu.value, this.data.searches ?? []];
    this.menu.replaceChildren(new Option((this.menu.ariaLabel = this.data.labels.find), ""));
    for (const { title, entries } of groups) {
      const group = Object.assign(this.menu.appendChild(document.createElement("optgroup")), { label: title });
      group.append(...entries.map(([value, name]) => new Option(name, value)));
    }
    this.matches = new Map(groups.flatMap(({ entries }) => entries.map(([value, , paths]) => [value, paths])));
    this.menu.value = sameTree && this.matches.has(chosen) ? chosen : "";
    this.menu.hidden = !groups.length;
  }

  draw(sameTree) {
    const focused = this.root.activeElement?.dataset?.node;
    const direction = this.svg?.dataset.direction;
    const anchor = sameTree && this.touched ? this.node(this.pressed ?? "") : undefined;
    const was = anchor && boxOf(anchor);
    this.port.innerHTML = this.data.svg; // made and escaped by dtviz.render.picture.svg
    this.svg = this.port.firstElementChild;
    this.size = [this.svg.width.baseVal.value, this.svg.height.baseVal.value];
    this.hints = new Map(this.nodes().map((node) => [node, node.firstElementChild.textContent]));
    const same = anchor && direction === this.svg.dataset.direction && this.node(pathOf(anchor));
    if (same) {
      // The visitor has zoomed or panned, so the node they pressed stays where it is.
      this.place();
      const now = boxOf(same);
      this.move(was.x + was.width / 2 - now.x - now.width / 2, was.y - now.y);
    } else this.fit();
    this.node(focused)?.focus({ preventScroll: true });
  }

  mark() {
    const { selected, lit, step, labels } = this.data;
    const isSplit = (path) => !step || comesBefore(path, step.path) || (step.made && path === step.path);
    const ends = this.matches.get(this.menu.value) ?? (lit && Object.keys(lit));
    this.svg.querySelectorAll(".lit-share").forEach((share) => share.remove());
    for (const part of this.svg.querySelectorAll(`${NODES}, [data-edge]`)) {
      const path = pathOf(part);
      const isLit = Boolean(ends?.some((end) => isOnTheWayTo(path, end)));
      part.classList.toggle("ungrown", "more" in part.dataset ? !isSplit(path) : path !== "" && !isSplit(parentOf(path)));
      part.classList.toggle("lit", isLit);
      part.classList.toggle("unlit", Boolean(ends) && !isLit);
      if ("edge" in part.dataset) part.classList.toggle("to-selected", isOnTheWayTo(path, selected));
      if (!("node" in part.dataset)) continue;
      part.classList.toggle("selected", path === selected);
      part.setAttribute("aria-current", path === selected);
      const undecided = !isSplit(path) && part.hasAttribute("aria-expanded");
      part.classList.toggle("undecided", undecided);
      part.ariaLabel = part.firstElementChild.textContent = undecided ? labels.undecided : this.hints.get(part);
      if (lit?.[path]) this.addShare(part, lit[path]);
    }
  }

  addShare(node, text) {
    const { x, y, width, height } = node.querySelector(".ring").getBBox();
    const share = node.appendChild(document.createElementNS(this.svg.namespaceURI, "text"));
    const place = this.svg.dataset.direction === "down" ? [x + 4, y + height + 11] : node.querySelector(".split") ? [x + width + 2, 4] : [x - 28, -4];
    for (const [name, value] of Object.entries({ class: "lit-share", x: place[0], y: place[1] })) share.setAttribute(name, value);
    share.textContent = text;
  }

  nodes() {
    return [...(this.svg?.querySelectorAll("[data-node]") ?? [])];
  }

  node(path) {
    return this.nodes().find((node) => node.dataset.node === path);
  }

  childrenOf(path) {
    return this.nodes().filter((node) => pathOf(node) && parentOf(pathOf(node)) === path && !node.matches(".ungrown"));
  }

  found() {
    return (this.matches.get(this.menu.value) ?? []).map((path) => this.node(path));
  }

  find() {
    this.mark();
    this.bringIntoView(this.found());
    if (this.data.folded) this.send("find", this.menu.value);
  }

  press(target) {
    const node = target.closest(NODES);
    if (!node) return;
    const path = (this.pressed = pathOf(node));
    const isFolded = node.getAttribute("aria-expanded") === "false";
    const action = "more" in node.dataset ? "more" : target.closest(".fold") ? "fold" : isFolded ? "unfold" : "select";
    if (action === "more" || action === "unfold") this.opened = path;
    if (this.data.selectable && action !== "more") {
      for (const other of this.nodes()) other.classList.toggle("selected", other === node);
    }
    this.send(action, path);
  }

  key(event) {
    if (event.key === "Escape" && this.expanded) return this.expand(false);
    const node = event.target.closest(NODES);
    if (!node || event.ctrlKey || event.metaKey || event.altKey) return;
    const path = pathOf(node);
    const depth = stepsOf(path).length;
    const level = this.nodes().filter((other) => !other.matches(".ungrown") && stepsOf(pathOf(other)).length === depth);
    const at = level.indexOf(node);
    const neighbours = [this.node(parentOf(path)), this.childrenOf(path)[0], level[at - 1], level[at + 1]];
    const arrows = this.svg.dataset.direction === "down" ? ["Up", "Down", "Left", "Right"] : ["Left", "Right", "Up", "Down"];
    const arrow = arrows.findIndex((name) => event.key === `Arrow${name}`);
    if (arrow >= 0) neighbours[arrow]?.focus({ preventScroll: true });
    else if (event.key === "Enter" || event.key === " ") this.press(node);
    else if (event.key === "-" && node.querySelector(".fold")) this.press(node.querySelector(".fold"));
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

  // A popover is drawn above everything else, whatever the page's layout.
  expand(expanded) {
    this.expanded = expanded;
    this.frame.popover = expanded ? "manual" : null;
    if (expanded) this.frame.showPopover();
    this.labelButtons();
    this.fit();
    this.reportRoom();
    this.buttons.expand.focus();
  }

  // The width and height that the picture may take.
  measure() {
    const [{ top }, legend] = [this.port, this.legend].map((part) => part.getBoundingClientRect());
    const below = legend.top > top ? legend.height : 0;
    const [width, height] = [this.port.clientWidth, window.innerHeight];
    if (this.expanded) return [width, Math.floor(height - top - below)];
    if (this.data.height) return [width, this.data.height];
    const left = height - top - (this.page?.scrollTop ?? 0) - below - 9;
    // Far down a page, or on a phone, the picture is scrolled to. It leaves room to scroll on.
    const isOnFirstScreen = this.page && window.innerWidth > 640 && left > 0.45 * height;
    return [width, Math.floor(Math.max(isOnFirstScreen ? left : 0.72 * height, LEAST_HEIGHT))];
  }

  resized() {
    if (!this.svg || !this.port.clientWidth) return;
    const [width, height] = this.measure();
    if (width === this.room[0] && (this.touched || Math.abs(height - this.room[1]) < 2)) return;
    this.fit();
    this.reportRoom();
    this.showWithChildren(this.data.selected);
  }

  fit(floor = this.data.smallestScale) {
    const [[wide, high], [width, tallest]] = [this.size, (this.room = this.measure())];
    const whole = Math.min(width / wide, tallest / high, this.expanded ? 1.8 : this.data.height ? 1.05 : 1.25);
    this.scale = Math.max(whole, floor);
    this.port.style.height = `${this.expanded ? tallest : Math.min(Math.max(high * this.scale, LEAST_HEIGHT), tallest)}px`;
    this.touched = false;
    [this.x, this.y] = [(width - wide * this.scale) / 2, 0];
    this.place();
    if (this.x < 0) {
      const [root, port] = [boxOf(this.node("")), this.port.getBoundingClientRect()];
      const toCentre = port.x + port.width / 2 - root.x - root.width / 2;
      this.move(Math.max(this.x, Math.min(-this.x, toCentre)), 0);
    }
    this.overflows = whole < this.data.smallestScale;
  }

  // Asks for another picture if this one was made for a larger or a much smaller room.
  reportRoom(tries = 4) {
    clearTimeout(this.timer);
    const { room: assumed, cramped } = this.data;
    if (!assumed || !this.room[0]) return;
    const room = this.room.map((size) => Math.min(Math.max(size, 200), 4000));
    const isSmaller = room.some((size, side) => size < assumed[side]);
    const isLarger = room.some((size, side) => size > assumed[side] + 80);
    const isWanted = tries > 0 && ((this.overflows && isSmaller) || (cramped && isLarger));
    this.host.toggleAttribute("data-resizing", Boolean(isWanted));
    if (!isWanted) return;
    this.timer = setTimeout(() => {
      if (!this.port.isConnected) return;
      this.send("room", room);
      // When pictures side by side ask at the same moment, Streamlit may answer only one.
      const asked = this.data;
      this.timer = setTimeout(() => this.data === asked && this.reportRoom(tries - 1), 700 + 500 * Math.random());
    }, 60);
  }

  zoom(factor, point) {
    const port = this.port.getBoundingClientRect();
    const [x, y] = point ? [point[0] - port.x, point[1] - port.y] : [port.width / 2, port.height / 3];
    const ratio = Math.max(0.05, Math.min(4, this.scale * factor)) / this.scale;
    this.scale *= ratio;
    this.touched = true;
    this.move((x - this.x) * (1 - ratio), (y - this.y) * (1 - ratio));
  }

  showWithChildren(path) {
    if (this.node(path)) this.bringIntoView([this.node(path), ...this.childrenOf(path)]);
  }

  // As many of the nodes as fit, and at least the first.
  bringIntoView(nodes) {
    const shift = (low, high, least, most) => (low < least ? least - low + 12 : high > most ? most - high - 12 : 0);
    for (const node of [...nodes].reverse()) {
      const [box, port] = [boxOf(node), this.port.getBoundingClientRect()];
      if (box.width) this.move(shift(box.left, box.right, port.left, port.right), shift(box.top, box.bottom, port.top, port.bottom));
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
