// Tells the browser what it shows: the address, without a new step in its history, and the language.

const PHONE = "(max-width: 767px)"; // where Streamlit puts the list of pages into the sidebar

export default function ({ data }) {
  const address = new URL(window.location.href);
  address.search = data.query;
  if (address.href !== window.location.href) window.history.replaceState(window.history.state, "", address);
  // A reload would lose cells that were typed here and are saved nowhere.
  window.onbeforeunload = data.edited ? (event) => event.preventDefault() : null;

  const root = document.documentElement;
  root.lang = data.language; // for screen readers, and the right forms of Chinese characters
  if (root.dataset.page !== data.page && window.matchMedia(PHONE).matches) {
    document.querySelector("[data-testid=stSidebarCollapseButton] [aria-expanded=true]")?.click();
  }
  root.dataset.page = data.page;
}
