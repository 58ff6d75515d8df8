// What the course adds to each page, after mdBook's own script has highlighted its code as C++.
"use strict";

const cudaWords =
  /(\b(?:__(?:global|device|host|shared|constant|managed|restrict|forceinline|noinline|launch_bounds)__|threadIdx|blockIdx|blockDim|gridDim|warpSize)\b|<<<|>>>)/;

/** @param {Element} code */
function highlightCuda(code) {
  const walker = document.createTreeWalker(code, NodeFilter.SHOW_TEXT);
  const texts = [];
  while (walker.nextNode()) texts.push(/** @type {Text} */ (walker.currentNode));
  for (const text of texts) {
    if (text.parentElement?.closest(".hljs-comment, .hljs-string")) continue;
    // Splitting at a captured group leaves the matches at the odd places.
    const pieces = text.data.split(cudaWords).map((piece, place) => {
      if (place % 2 === 0) return piece;
      const keyword = document.createElement("span");
      keyword.className = "hljs-keyword";
      keyword.textContent = piece;
      return keyword;
    });
    text.replaceWith(...pieces);
  }
}

/**
 * On a phone, book.css shows the cells of a row one below the other, each after its heading.
 * @param {HTMLTableElement} table
 */
function labelCells(table) {
  const headings = Array.from(table.rows[0].cells, (cell) => cell.textContent);
  for (const cell of table.querySelectorAll("td")) {
    if (headings[cell.cellIndex]) cell.dataset.heading = headings[cell.cellIndex];
  }
}

/**
 * A replay says how high it is. Its frame only ever grows, so that the text below does not jump.
 * @param {MessageEvent} message
 */
function fitReplay({ source, data }) {
  for (const frame of document.querySelectorAll("iframe")) {
    if (frame.contentWindow !== source || !(data.replayHeight > frame.clientHeight)) continue;
    frame.style.height = `${data.replayHeight}px`;
    sessionStorage.setItem(frame.src, frame.style.height);
  }
}

addEventListener("message", fitReplay);
for (const frame of document.querySelectorAll("iframe")) {
  // After Back or a reload, the browser finds the reader's place only if the frame is as high as it was.
  frame.style.height = sessionStorage.getItem(frame.src) ?? "";
  // A replay that has loaded before this script is asked again.
  frame.contentWindow?.postMessage("height?", "*");
}
document.querySelectorAll("code.language-cpp").forEach(highlightCuda);
document.querySelectorAll("table").forEach(labelCells);
