// Lays out each page in a frame, and says what a reader would find wrong with it at each width.

const frame = document.body.appendChild(document.createElement("iframe"));
frame.style = "border: 0; height: 800px; visibility: hidden";

async function open(page) {
  await new Promise((loaded) => { frame.onload = loaded; frame.src = page; });
  return frame.contentDocument;
}

function faults(page) {
  const found = [];
  const style = (element) => page.defaultView.getComputedStyle(element);
  const say = (what, node) => found.push(`${what}: ${node.textContent.slice(0, 60)}`);
  const root = page.documentElement;
  if (style(page.querySelector("main")).maxWidth === "none") say("no style sheet", root);
  if (root.scrollWidth > root.clientWidth) say("the page scrolls sideways", root);

  const ancestors = new Set();
  for (const element of page.querySelectorAll("math, table, pre, img, .words, .badge, .lanes")) {
    const box = element.getBoundingClientRect();
    if (!box.width) continue;
    let block = element.parentElement;
    while (style(block).display === "inline") block = block.parentElement;
    const room = block.getBoundingClientRect();
    // A formula's box may be narrower than what is in it.
    const last = element.localName === "math" ? element.lastElementChild : null;
    const right = Math.max(box.right, last?.getBoundingClientRect().right ?? 0);
    if (right > room.right + 1 || box.left < room.left - 1) say("sticks out", element);
    if (element.localName === "img" && !element.naturalWidth) say("no picture", element);
    for (let up = element; up && !ancestors.has(up); up = up.parentElement) ancestors.add(up);
  }
  for (const element of ancestors) {
    const { overflowX, overflowY } = style(element);
    const clips = overflowX !== "visible" || overflowY !== "visible";
    if (clips && element.localName !== "img") say("can be clipped", element);
  }

  const range = page.createRange();
  const texts = page.createTreeWalker(page.querySelector("main"), NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) {
    const text = texts.currentNode;
    if (text.parentElement.closest("math, pre:not(.formula), script")) continue;
    for (const number of text.data.matchAll(/\d[\d.]*\d/g)) {
      range.setStart(text, number.index);
      range.setEnd(text, number.index + number[0].length);
      const lines = [...range.getClientRects()].filter((box) => box.width > 1);
      const afterMark = text.data[number.index - 1] === "\u00ad";
      if (!afterMark && lines.some((box) => box.top > lines[0].bottom - 2)) say("a number is split", text);
    }
  }
  return found;
}

// Loading a page costs far more than laying it out. So a page that is loaded takes the bodies of its
// neighbours in turn, less any block that an earlier page had too.
async function layouts(names, widths) {
  const known = new Set();
  const texts = await Promise.all(names.map(async (name) => (await fetch(name)).text()));
  const found = {};
  let page, folder;
  for (const [i, name] of names.entries()) {
    const here = name.replace(/[^/]*$/, "");
    if (here !== folder || texts[i].includes("<img")) {
      [page, folder] = [await open(name), here];
    } else {
      const body = new DOMParser().parseFromString(texts[i], "text/html").body;
      for (const block of body.querySelectorAll("main > :not(ul, ol), main > :is(ul, ol) > li")) {
        const html = block.outerHTML.replace(/ id=".*?"/, "");
        if (known.has(html)) block.remove();
        known.add(html);
      }
      page.body.replaceWith(body);
    }
    for (const details of page.querySelectorAll("details")) details.open = true;
    widths.reverse(); // The frame has one of them already.
    found[name] = widths.flatMap((width) => {
      frame.style.width = `${width}px`;
      if (frame.offsetWidth !== width || page.defaultView.innerWidth !== width) throw Error("no resize");
      return faults(page).map((fault) => `${width} px, ${fault}`);
    });
  }
  return found;
}

// The ids that the list of claims shows under a filter and a search.
async function listed(address, words, withScripts) {
  await open("about:blank");
  if (withScripts) frame.removeAttribute("sandbox");
  else frame.sandbox = "allow-same-origin";
  const page = await open(address);
  const input = page.querySelector("input");
  input.value = words;
  input.dispatchEvent(new Event("input"));
  const shown = [...page.querySelectorAll(".entry")].filter((entry) => entry.offsetParent);
  frame.removeAttribute("sandbox");
  return shown.map((entry) => entry.querySelector("small code").textContent);
}

async function main({ pages, widths, searches, intruded }) {
  const answer = { faults: await layouts(pages, widths), listed: [] };
  for (const search of searches) answer.listed.push(await listed(...search));
  answer.title = (await open(intruded)).title;
  return answer;
}
