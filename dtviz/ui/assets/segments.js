// Shows the table of segments, and reports the row that was picked by mouse or keys.

export default function ({ parentElement, data, setTriggerValue }) {
  const frame = parentElement.querySelector(".frame");
  const focused = frame.querySelector("tr:focus")?.dataset.place;
  frame.previousElementSibling.textContent = data.style;
  frame.innerHTML = data.table;
  const rows = [...frame.querySelectorAll("tbody tr")];
  rows.forEach((row, place) => {
    row.tabIndex = place === Number(focused ?? 0) ? 0 : -1;
    row.onclick = () => setTriggerValue("picked", { place });
    row.onkeydown = (event) => {
      const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
      if (step) rows[place + step]?.focus();
      else if (event.key === "Enter" || event.key === " ") row.click();
      else return;
      event.preventDefault();
    };
  });
  rows[focused]?.focus({ preventScroll: true });

  const more = parentElement.querySelector(".more");
  more.textContent = data.more;
  const observer = new ResizeObserver(() => (more.hidden = !endAtWholeRow(frame, rows)));
  observer.observe(frame.firstElementChild);
  return () => observer.disconnect();
}

// Returns whether any row is left out of view.
function endAtWholeRow(frame, rows) {
  const room = Math.max(320, 0.52 * innerHeight);
  const top = frame.firstElementChild.getBoundingClientRect().top;
  const ends = rows.map((row) => row.getBoundingClientRect().bottom - top);
  const end = ends.findLast((bottom) => bottom <= room) ?? ends[0];
  const isCut = end !== ends.at(-1);
  frame.style.maxHeight = isCut ? `${Math.ceil(end)}px` : "none";
  return isCut;
}
