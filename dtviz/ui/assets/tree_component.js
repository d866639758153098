// Joins the viewer in tree.js to Streamlit: it passes data in, and tells Python what was done.

const viewers = new WeakMap();

export default function ({ parentElement, data, setTriggerValue }) {
  if (!viewers.has(parentElement)) {
    viewers.set(parentElement, new TreeViewer(parentElement, document.querySelector("[data-testid=stMain]")));
  }
  viewers.get(parentElement).update(data, (action, value) => setTriggerValue("event", { action, value }));
}
