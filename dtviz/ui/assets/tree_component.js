// Joins the viewer in tree.js to Streamlit: it passes data in, and tells Python what was done.

const viewers = new WeakMap();

export default function ({ parentElement, data, setStateValue, setTriggerValue }) {
  if (!viewers.has(parentElement)) {
    viewers.set(parentElement, new TreeViewer(parentElement, document.querySelector("[data-testid=stMain]")));
  }
  // The room is reported without the visitor's doing, so it must not replace a click on its way.
  // Its time makes it a change even if an earlier visit to the page reported the same room.
  viewers.get(parentElement).update(data, (action, value) =>
    action === "room" ? setStateValue("room", [...value, Date.now()]) : setTriggerValue("event", { action, value }),
  );
}
