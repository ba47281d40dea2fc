// An endless grid of numbered pictures.

import { button, element } from "./dom.js";
import { offerDonor } from "./mixing.js";
import { forgetThumbnails, showThumbnail } from "./thumbnails.js";

const CELLS_AT_A_TIME = 60;

/** A thumbnail that calls `choose`, unless it is wanted as the style source. `line()` gives its picture. */
export function pictureCell(label, caption, line, choose) {
  const cell = button(element("img", { alt: "" }), (event) => offerDonor(line(), event) || choose(), {
    className: "cell",
    "aria-label": label,
  });
  cell.append(element("span", {}, caption));
  showThumbnail(cell.firstChild, line());
  return cell;
}

export class Gallery {
  #first = null;
  #current = null;
  #drawn = "";

  /** `lineAt(number)` gives a cell's jobs line, and `choose(number)` opens it. The numbers end at `last`. */
  constructor(grid, { noun, last, lineAt, choose }) {
    Object.assign(this, { grid, noun, last, lineAt, choose });
    grid.tabIndex = -1;
    grid.onscroll = () => this.#fill();
    grid.onkeydown = (event) => this.#moveFocus(event);
    grid.addEventListener("focusin", (event) => event.target !== grid && this.#makeTabStop(event.target));
    new ResizeObserver(() => this.#fill()).observe(grid);
  }

  /** Begins at `first`, and marks the `current` number, which may be null. */
  show(first, current) {
    if (first !== this.#first) {
      const hadFocus = this.grid.contains(document.activeElement);
      forgetThumbnails(this.grid);
      this.grid.replaceChildren();
      this.#first = first;
      this.#extend();
      this.grid.scrollTop = 0;
      this.#makeTabStop(this.grid.firstChild);
      if (hadFocus) this.grid.firstChild.focus({ preventScroll: true });
      this.#fill();
    }
    const drawn = JSON.stringify(this.lineAt(first));
    if (drawn !== this.#drawn) {
      for (const [place, cell] of [...this.grid.children].entries())
        showThumbnail(cell.firstChild, this.lineAt(first + place));
    }
    this.#drawn = drawn;
    this.#mark(current);
  }

  /** Whether the gallery has a cell for the number. */
  has(number) {
    return number >= this.#first && number < this.#first + this.grid.children.length;
  }

  #mark(current) {
    const cell = current === null ? undefined : this.grid.children[current - this.#first];
    this.grid.querySelector("[aria-current]")?.removeAttribute("aria-current");
    cell?.setAttribute("aria-current", "true");
    if (cell && current !== this.#current) {
      // Only the gallery scrolls, and not a narrow page around it.
      const [inner, outer] = [cell.getBoundingClientRect(), this.grid.getBoundingClientRect()];
      this.grid.scrollTop += Math.min(0, inner.top - outer.top - 4) + Math.max(0, inner.bottom - outer.bottom + 4);
      this.#makeTabStop(cell);
    }
    this.#current = current;
  }

  #extend() {
    const start = this.#first + this.grid.children.length;
    for (let number = start; number < start + CELLS_AT_A_TIME && number <= this.last; ++number) {
      const cell = pictureCell(
        `${this.noun} ${number}`,
        number,
        () => this.lineAt(number),
        () => this.choose(number),
      );
      cell.tabIndex = -1;
      if (number === this.#current) cell.setAttribute("aria-current", "true");
      this.grid.append(cell);
    }
    return start <= this.last;
  }

  /** Keeps a screenful of cells below those in sight. */
  #fill() {
    const { grid } = this;
    const runsOut = () => grid.scrollHeight - grid.scrollTop < 2 * grid.clientHeight;
    while (this.#first !== null && runsOut() && this.#extend());
  }

  #makeTabStop(cell) {
    this.grid.querySelector('[tabindex="0"]')?.setAttribute("tabindex", "-1");
    cell.tabIndex = 0;
  }

  #moveFocus(event) {
    const columns = getComputedStyle(this.grid).gridTemplateColumns.split(" ").length;
    const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns }[event.key];
    if (!step || event.altKey) return;
    event.preventDefault();
    const cells = [...this.grid.children];
    cells[cells.indexOf(event.target) + step]?.focus();
  }
}
