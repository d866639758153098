// Makes the PNG in the browser, whose fonts can draw Chinese even if the server's cannot.

const MOST_PIXELS = 16e6; // the smallest canvas limit among common browsers
const LONGEST_SIDE = 16000;

export default function ({ parentElement, data }) {
  const button = parentElement.querySelector("button");
  button.lastElementChild.textContent = data.label;
  button.onclick = async () => {
    const image = new Image();
    image.src = `data:image/svg+xml;charset=utf-8,${encodeURIComponent(data.svg)}`;
    await image.decode();
    const { width, height } = image;
    const scale = Math.min(3, Math.sqrt(MOST_PIXELS / width / height), LONGEST_SIDE / Math.max(width, height));
    const canvas = Object.assign(document.createElement("canvas"), { width: width * scale, height: height * scale });
    canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
    const href = URL.createObjectURL(await new Promise((done) => canvas.toBlob(done)));
    Object.assign(document.createElement("a"), { href, download: data.name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  };
}
