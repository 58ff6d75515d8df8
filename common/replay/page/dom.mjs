// Makes elements. Whatever comes from the recording enters the page as text, never as markup.

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * @param {string} tag
 * @param {string} className
 * @param {...(Node | string)} children
 */
export function make(tag, className, ...children) {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children);
  return element;
}

/**
 * @param {string} text
 * @param {() => void} onClick
 */
export function button(text, onClick) {
  const element = make("button", "", text);
  element.addEventListener("click", onClick);
  return element;
}

/**
 * Scrolls a box, and not the page, until one of its children is in view.
 * @param {HTMLElement} box
 * @param {HTMLElement} child
 */
export function keepInView(box, child) {
  const top = child.offsetTop - box.scrollTop;
  if (top >= 0 && top + child.offsetHeight <= box.clientHeight) return;
  box.scrollTop = child.offsetTop - (box.clientHeight - child.offsetHeight) / 2;
}
