// Keeps the address bar up to date without adding a step to the browser's history.

export default function ({ data }) {
  const address = new URL(window.location.href);
  address.search = data;
  if (address.href !== window.location.href) window.history.replaceState(window.history.state, "", address);
}
