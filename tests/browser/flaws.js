// Lists what is cut off, overlapping or too small to read on the page.
() => {
  const flaws = [];
  const main = document.querySelector("[data-testid=stMain]");
  const boxOf = (element) => element.getBoundingClientRect();
  const isShown = (element) => element.checkVisibility({ opacityProperty: true, visibilityProperty: true }) && boxOf(element).width > 2;
  const outside = (a, b) => a.left < b.left - 2 || a.right > b.right + 2 || a.top < b.top - 2 || a.bottom > b.bottom + 2;
  const overlap = (a, b) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > 2 && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 5;
  const note = (what, ...elements) => flaws.push(`${what}: ${elements.map((one) => one.textContent.slice(0, 40)).join(" | ")}`);
  const overlaps = (texts) => texts.forEach((a, at) => texts.slice(0, at).forEach((b) => overlap(boxOf(a), boxOf(b)) && note("overlap", a, b)));

  if (main.scrollWidth > main.clientWidth + 1) flaws.push("the page scrolls sideways");
  // A closed sidebar is squeezed and out of sight.
  for (const text of document.querySelectorAll(":is([data-testid=stMain], [data-testid=stSidebar]:not([data-collapsed=true])) :is(p, span, h1, h2, h3, div)")) {
    const { overflowX } = getComputedStyle(text);
    const isCut = ["hidden", "clip"].includes(overflowX) && text.scrollWidth > text.clientWidth + 1;
    if (isCut && isShown(text) && text.innerText.trim() && !text.closest(".katex, .js-plotly-plot, [data-testid=stDataFrame]")) note("cut off", text);
  }
  for (const chart of main.querySelectorAll(".js-plotly-plot")) {
    const texts = [...chart.querySelectorAll("text")].filter((text) => text.textContent.trim() && isShown(text));
    texts.forEach((text) => outside(boxOf(text), boxOf(chart)) && note("outside its chart", text));
    overlaps(texts);
    for (const names of [".ytick text", ".xtick text", ".legendtext"]) {
      const labels = [...chart.querySelectorAll(names)].map((text) => text.textContent);
      if (new Set(labels).size < labels.length) flaws.push(`labels alike: ${labels.slice(0, 3)}`);
    }
  }
  const hosts = [...main.querySelectorAll("*")].map((element) => element.shadowRoot).filter(Boolean);
  for (const root of [main, ...hosts]) {
    for (const legend of root.querySelectorAll(".legend, .dt-legend")) {
      const labels = [...legend.querySelectorAll("span")].map((entry) => entry.textContent);
      if (new Set(labels).size < labels.length) flaws.push(`labels alike: ${labels.slice(0, 3)}`);
    }
    const port = root.querySelector(".port");
    if (!port) continue;
    const cut = [...port.querySelectorAll("[data-node]")].filter((node) => isShown(node) && outside(boxOf(node.querySelector(".ring")), boxOf(port)));
    if (cut.length) flaws.push(`${cut.length} nodes open out of sight`);
    const scale = boxOf(port.firstElementChild).width / port.firstElementChild.width.baseVal.value;
    if (scale * 12 < 11) flaws.push(`the tree opens at ${scale.toFixed(2)} of its size`);
  }
  return flaws;
}
