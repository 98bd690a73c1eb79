const search = document.getElementById("search");
const input = search.querySelector("input");
const entries = [...document.querySelectorAll("[data-words]")];
const plain = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

function update() {
  // A number stays with the word before it, so "Lemma 2.3" is not found in "Lemma 3.1, §2.3".
  const words = plain(input.value).trim().split(/\s+(?![a-z]?\.?\d)/);
  for (const entry of entries) {
    const text = plain(entry.dataset.words);
    entry.hidden = !words.every((word) => text.includes(word.replace(/\s+/g, " ")));
  }
  const shown = entries.filter((entry) => entry.offsetParent).length;
  search.querySelector("output").value = `${shown} of ${entries.length} claims`;
}

search.hidden = false;
input.addEventListener("input", update);
addEventListener("hashchange", update);
addEventListener("pageshow", update);
