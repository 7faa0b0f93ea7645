// Places what can be seen, so that no labels overlap and the same graph always looks the same.

/** @typedef {{x: number, y: number, width: number, height: number}} Box Its x and y are its centre. */

const MAX_LABEL = 24;

/**
 * @param {Unit} unit
 * @returns {number} The diameter of its circle.
 */
function diameter(unit) {
  return unit.index >= 0 ? 14 : Math.min(64, 20 + 3.4 * Math.log2(unit.size));
}

/**
 * @param {Unit} unit
 * @returns {string} Its name, less the middle if it is long.
 */
function label(unit) {
  const letters = [...unit.name];
  return letters.length <= MAX_LABEL ? unit.name : `${letters.slice(0, 11).join('')}…${letters.slice(-12).join('')}`;
}

/**
 * @param {Unit} root
 * @param {Set<string>} open
 * @param {Link[]} links The heaviest first.
 * @param {number} aspect The width of the screen over its height.
 * @returns {Map<Unit, {x: number, y: number}>}
 */
function layOut(root, open, links, aspect) {
  const neighbours = siblingLinks(links);
  /** @type {Map<Unit, Box>} Each is relative to its folder. */
  const boxes = new Map();

  /** @type {(unit: Unit) => Box} */
  const measure = (unit) => {
    if (unit !== root && !open.has(unit.key)) {
      return { x: 0, y: 0, width: Math.max(diameter(unit), 6.4 * label(unit).length) + 18, height: diameter(unit) + 40 };
    }
    /** @type {Box[]} */
    const placed = [];
    const opened = (/** @type {Unit} */ u) => Number(open.has(u.key));
    for (const child of unit.children.toSorted((a, b) => opened(b) - opened(a) || a.depth - b.depth || b.size - a.size)) {
      const near = neighbours.get(child)?.map((other) => boxes.get(other)).find(Boolean);
      const box = place(measure(child), (near?.x ?? 0) * 0.6, (near?.y ?? 0) * 0.6, placed, aspect);
      placed.push(box);
      boxes.set(child, box);
    }
    return enclose(placed);
  };
  measure(root);

  const positions = new Map([[root, { x: 0, y: 0 }]]);
  for (const unit of visibleIn(root, open)) {
    const [box, around] = [boxes.get(unit), unit.parent && positions.get(unit.parent)];
    if (box && around) positions.set(unit, { x: around.x + box.x, y: around.y + box.y });
  }
  return positions;
}

/**
 * @param {Link[]} links
 * @returns {Map<Unit, Unit[]>} For each unit, those of the same folder that it is linked with.
 */
function siblingLinks(links) {
  /** @type {Map<Unit, Unit[]>} */
  const neighbours = new Map();
  for (const link of links) {
    const [from, to] = [link.from, link.to].map((end) => [end, ...ancestors(end)].reverse());
    const fork = from.findIndex((unit, i) => unit !== to[i]);
    for (const [a, b] of [[from[fork], to[fork]], [to[fork], from[fork]]]) {
      if (!neighbours.get(a)?.push(b)) neighbours.set(a, [b]);
    }
  }
  return neighbours;
}

/**
 * Moves a box along a spiral from a point until it is clear of the others.
 * @param {Box} box
 * @param {number} x
 * @param {number} y
 * @param {Box[]} others
 * @param {number} aspect
 * @returns {Box}
 */
function place(box, x, y, others, aspect) {
  const goldenAngle = Math.PI * (3 - Math.sqrt(5));
  const stride = Math.max(others.length < 16 ? 60 : 6, Math.min(box.width, box.height) / 10);
  const roomy = others.length < 16 ? 36 : 0; // a few nodes leave room for their arrows
  for (let step = 0; ; step++) {
    const radius = stride * Math.sqrt(step);
    box.x = x + radius * Math.cos(step * goldenAngle) * Math.sqrt(aspect);
    box.y = y + radius * Math.sin(step * goldenAngle) / Math.sqrt(aspect);
    if (others.every((other) => 2 * Math.abs(box.x - other.x) >= box.width + other.width + roomy ||
      2 * Math.abs(box.y - other.y) >= box.height + other.height + roomy)) return box;
  }
}

/**
 * Centres boxes on the origin.
 * @param {Box[]} boxes
 * @returns {Box} One that holds them, with room for a frame and its label.
 */
function enclose(boxes) {
  const [left, right] = [Math.min(...boxes.map((b) => b.x - b.width / 2)), Math.max(...boxes.map((b) => b.x + b.width / 2))];
  const [top, bottom] = [Math.min(...boxes.map((b) => b.y - b.height / 2)), Math.max(...boxes.map((b) => b.y + b.height / 2))];
  for (const box of boxes) {
    box.x -= (left + right) / 2;
    box.y -= (top + bottom) / 2;
  }
  return { x: 0, y: 0, width: right - left + 44, height: bottom - top + 70 };
}
