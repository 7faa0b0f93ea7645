// The side panel: lists and details, through which the graph can also be used by keyboard.

const MAX_ROWS = 100;

class GraphPanel {
  /** @param {(unit: Unit) => void} onPick */
  constructor(onPick) {
    this.onPick = onPick;
    this.element = element('aside', { className: 'graph-panel' });
  }

  /**
   * @param {Tree} tree
   * @param {string} heading
   * @param {Unit[]} found
   */
  showList(tree, heading, found) {
    this.element.replaceChildren(this.rows(tree, heading, found, true));
  }

  /**
   * @param {Tree} tree
   * @param {Unit} folder
   */
  showFolder(tree, folder) {
    const help = 'Squares are folders: click one to unfold it, and its frame to fold it. Click a URL to see all its links.';
    this.element.replaceChildren(
      ...this.wayUp(folder),
      element('h3', { className: 'url' }, folder.name),
      element('p', { className: 'muted url' }, folder.parent ? folder.path : help),
      element('p', {}, counted(folder.size, 'URL'), ' ', folder.failed ? badge('failed', `${folder.failed} failed`) : ''),
      this.rows(tree, 'Contents', folder.children.toSorted((a, b) => b.size - a.size), false),
    );
  }

  /**
   * @param {Tree} tree
   * @param {Unit} leaf
   */
  showURL(tree, leaf) {
    const node = tree.nodes[leaf.index];
    const sources = tree.leaves.filter((other) => tree.nodes[other.index].links?.includes(leaf.index));
    const targets = (node.links ?? []).map((index) => tree.leaves[index]);
    this.element.replaceChildren(
      ...this.wayUp(leaf),
      element('h3', { className: 'url' }, node.title ?? leaf.name),
      element('p', { className: 'url' }, node.method ? node.method + ' ' : '', element('a', { href: node.url, target: '_blank', rel: 'noreferrer' }, node.url)),
      element('p', { className: 'muted' }, badge(node.fate, `${node.fate} ${node.status ?? ''}`), ` at depth ${node.depth}`),
      element('p', { className: 'url' }, node.error ?? ''),
      sources.length > 0 ? this.rows(tree, 'Linked from', sources, true) : '',
      targets.length > 0 ? this.rows(tree, node.redirects ? 'Redirects to' : 'Links to', targets, true) : '',
    );
  }

  /**
   * @param {Unit} unit
   * @returns {HTMLElement[]} A button for the folder that holds it, if there is one.
   */
  wayUp({ parent }) {
    return parent ? [element('button', { className: 'graph-up url', onclick: () => this.onPick(parent) }, '↑ ' + parent.name)] : [];
  }

  /**
   * @param {Tree} tree
   * @param {string} heading
   * @param {Unit[]} units
   * @param {boolean} withPath Whether to name their folders too.
   * @returns {HTMLElement}
   */
  rows(tree, heading, units, withPath) {
    const rows = units.slice(0, MAX_ROWS).map((unit) => {
      const node = tree.nodes[unit.index];
      const tone = node?.fate ?? (unit.failed ? 'failed' : 'page');
      const name = withPath ? readable(unit.path.slice(tree.root.path.length)) || '/' : unit.name;
      const note = node ? String(node.status ?? node.fate) : (unit.failed ? `${unit.failed} failed of ` : '') + counted(unit.size, 'URL');
      return element('button', { className: `graph-row dot ${tone}`, onclick: () => this.onPick(unit) },
        element('span', { className: 'url' }, name), element('small', {}, note));
    });
    return element('details', { open: true },
      element('summary', {}, `${heading} (${units.length.toLocaleString('en-US')})`), ...rows,
      element('p', { className: 'muted' }, units.length > MAX_ROWS ? `The first ${MAX_ROWS} are listed.` : ''));
  }
}

/**
 * @param {string} tone
 * @param {string} text
 * @returns {HTMLElement}
 */
function badge(tone, text) {
  return element('span', { className: 'badge ' + tone }, text.trim());
}
