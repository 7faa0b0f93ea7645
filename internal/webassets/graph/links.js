// Sums the links between URLs into links between what can be seen.

/** @typedef {{from: Unit, to: Unit, count: number, redirect: boolean}} Link */

const MAX_PLAIN_LINKS = 120;

/**
 * @param {Tree} tree
 * @param {Unit[]} ends The visible URLs and folded folders.
 * @returns {Link[]} The heaviest first.
 */
function linksBetween(tree, ends) {
  const shownAs = new Int32Array(tree.nodes.length);
  /** @type {(unit: Unit, end: number) => void} */
  const assign = (unit, end) => {
    if (unit.index >= 0) shownAs[unit.index] = end;
    for (const child of unit.children) assign(child, end);
  };
  ends.forEach(assign);

  /** @type {Map<number, Link>} */
  const links = new Map();
  tree.nodes.forEach((node, index) => {
    const from = shownAs[index];
    for (const target of node.links ?? []) {
      const to = shownAs[target];
      if (from === to) continue;
      const link = links.get(from * ends.length + to) ?? { from: ends[from], to: ends[to], count: 0, redirect: true };
      if (link.count++ === 0) links.set(from * ends.length + to, link);
      link.redirect &&= Boolean(node.redirects);
    }
  });
  return [...links.values()].sort((a, b) => b.count - a.count || a.from.depth - b.from.depth);
}

/**
 * Navigation bars link everything to everything, so a dense graph shows only the heaviest link
 * into and out of each unit.
 * @param {Link[]} links The heaviest first.
 * @returns {Link[]}
 */
function mainLinks(links) {
  if (links.length <= MAX_PLAIN_LINKS) return links;
  /** @type {Set<Unit>[]} */
  const [left, reached] = [new Set(), new Set()];
  return links.filter((link) => {
    const first = !left.has(link.from) || !reached.has(link.to);
    left.add(link.from);
    reached.add(link.to);
    return first || link.redirect;
  });
}
