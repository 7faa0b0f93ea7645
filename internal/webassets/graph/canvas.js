// Draws the visible part of a tree with Cytoscape.js.

const MAX_FIT_ZOOM = 1.4;

class GraphCanvas {
  /**
   * @param {HTMLElement} container
   * @param {(key: string | null) => void} onTap Gets the key of a unit, or null for the background.
   */
  constructor(container, onTap) {
    // Unless it finds this ID, Cytoscape.js adds a style element, which a strict policy forbids.
    const marker = '__________cytoscape_stylesheet';
    if (!document.getElementById(marker)) document.head.append(element('template', { id: marker }));

    this.container = container;
    this.cy = cytoscape({ container, style: graphStyle(container), maxZoom: 3, minZoom: 0.05, autounselectify: true, boxSelectionEnabled: false });
    this.cy.on('tap', (event) => onTap(event.target === this.cy ? null : event.target.id()));
    this.cy.on('mouseover', 'node', (event) => { container.title = event.target.data('hint'); });
    this.cy.on('mouseout', 'node', () => { container.title = ''; });
    matchMedia('(prefers-color-scheme: dark)').addEventListener('change', () => this.cy.style(graphStyle(container)));
  }

  /**
   * @param {Tree} tree
   * @param {Set<string>} open The keys of unfolded folders.
   * @param {Unit | undefined} chosen It is marked, all its links are drawn, and other links fade.
   */
  draw(tree, open, chosen) {
    const visible = visibleIn(tree.root, open);
    const links = linksBetween(tree, visible.filter((unit) => !open.has(unit.key)));
    const main = mainLinks(links);
    const aspect = this.container.clientWidth / this.container.clientHeight;
    const positions = layOut(tree.root, open, main, Math.min(Math.max(aspect || 1.5, 0.5), 2.5));
    const own = new Set(links.filter((link) => link.from === chosen || link.to === chosen));
    /** @type {(unit: Unit) => boolean} */
    const inFocus = (unit) => !chosen || unit === chosen || ancestors(unit).includes(chosen);

    /** @type {import('cytoscape').ElementDefinition[]} */
    const nodes = visible.map((unit) => {
      const unfolded = open.has(unit.key);
      const kind = unit.index >= 0 ? tree.nodes[unit.index].fate : unfolded ? 'unfolded' : 'folded';
      return {
        data: {
          id: unit.key, label: label(unit), parent: unit.parent === tree.root ? undefined : unit.parent?.key,
          hint: unit.index >= 0 ? unit.path : `${unit.name}\n${counted(unit.size, 'URL')}, ${unit.failed} failed`,
          diameter: unfolded ? undefined : diameter(unit),
        },
        position: unfolded ? undefined : positions.get(unit),
        classes: [kind, unit.failed ? 'troubled' : '', unit === chosen && !unfolded ? 'chosen' : ''].join(' '),
        grabbable: !unfolded,
        pannable: unfolded,
      };
    });
    const edges = [...new Set([...main, ...own])].map((link, i) => ({
      data: { id: `link ${i}`, source: link.from.key, target: link.to.key, width: 1 + Math.log10(link.count) / 2 },
      classes: !inFocus(link.from) && !inFocus(link.to) ? 'faint' : link.redirect ? 'redirect' : own.has(link) ? 'chosen' : '',
    }));
    this.cy.elements().remove();
    this.cy.add([...nodes, ...edges]);
  }

  /**
   * Brings a folder, or without one the whole graph, into view.
   * @param {Unit | null} [folder]
   */
  fit(folder) {
    const shown = folder?.parent ? this.cy.getElementById(folder.key) : this.cy.nodes();
    this.cy.resize().fit(shown, folder?.parent ? Math.min(this.cy.width(), this.cy.height()) / 8 : 16);
    if (this.cy.zoom() > MAX_FIT_ZOOM) this.cy.zoom(MAX_FIT_ZOOM).center(shown);
  }
}
