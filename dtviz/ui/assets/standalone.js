// Joins the viewer in tree.js to a page without a server: export/page.py has made every answer.
// Each tree lives in a shadow root of its own, so that neither trees nor the page disturb it.

function unpacked(text) {
  const bytes = new Response(Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0)));
  return new Response(bytes.body.pipeThrough(new DecompressionStream("deflate"))).json();
}

async function start(host) {
  const packed = host.dataset.tree;
  host.removeAttribute("data-tree"); // so that the next tree's script leaves this one alone
  const data = await unpacked(packed);
  const root = host.attachShadow({ mode: "open" });
  host.replaceChildren();
  root.innerHTML = data.frame;
  const viewer = new TreeViewer(root, data.height ? null : document.documentElement);
  const folded = new Set();
  let [direction, selected] = [data.direction, ""];
  if (data.onPhone && window.innerWidth <= 640) {
    direction = data.onPhone[0];
    data.pictures[direction] = data.onPhone[1];
  }

  // A folded node keeps its place, and says how many leaves it hides.
  function picture() {
    const holder = Object.assign(document.createElement("div"), { innerHTML: data.pictures[direction] });
    for (const part of holder.querySelectorAll(`${NODES}, [data-edge]`)) {
      const path = pathOf(part);
      const isFolded = "node" in part.dataset && folded.has(path);
      const above = "more" in part.dataset ? path : path ? parentOf(path) : null;
      if (above !== null && [...folded].some((fold) => isOnTheWayTo(fold, above))) part.remove();
      else if (isFolded) showFolded(part, data.folds[path]);
    }
    return holder.innerHTML;
  }

  function showFolded(node, [words, wider]) {
    const button = node.querySelector(".fold");
    const [back, text] = ["rect", "text"].map((name) => button.querySelector(name));
    const [left, width] = [+back.getAttribute("x"), +back.getAttribute("width")];
    const start = direction === "down" ? left + (width - wider) / 2 : left;
    node.setAttribute("aria-expanded", "false");
    button.classList.replace("fold", "unfold");
    button.querySelector("title").remove();
    back.setAttribute("x", start);
    back.setAttribute("width", wider);
    text.setAttribute("x", start + wider / 2);
    text.textContent = words;
  }

  function show() {
    const searches = data.searches.map(({ title, entries }) => ({
      title,
      entries: entries.map(([value, name, paths]) => [value, name, paths.map(nearestDrawn)]),
    }));
    viewer.update({ ...data, tree: "", svg: picture(), searches, selected, selectable: true }, act);
    root.querySelector(".card").innerHTML = data.cards[selected];
  }

  function nearestDrawn(path) {
    return [...folded].filter((fold) => isOnTheWayTo(fold, path)).sort((a, b) => a.length - b.length)[0] ?? path;
  }

  function act(action, value) {
    if (action === "direction") direction = value;
    else if (value in data.cards) selected = value;
    if (action === "fold") folded.add(value);
    if (action === "unfold") folded.delete(value);
    show();
  }

  show();
}

document.querySelectorAll(".dtviz-page[data-tree]").forEach(start);
