// The look of nodes and edges, in the colours of the page's theme.

/**
 * @param {HTMLElement} container
 * @returns {import('cytoscape').StylesheetJson}
 */
function graphStyle(container) {
  const computed = getComputedStyle(container);
  /** @type {(name: string) => string} */
  const colour = (name) => computed.getPropertyValue('--' + name).trim();
  return [
    { selector: 'node', style: {
      'label': 'data(label)', 'color': colour('text'), 'font-size': 12, 'font-family': 'system-ui, sans-serif',
      'text-valign': 'bottom', 'text-margin-y': 4, 'text-outline-color': colour('surface'), 'text-outline-width': 2,
      'min-zoomed-font-size': 4, 'overlay-opacity': 0, 'text-events': 'yes',
    } },
    { selector: 'node[diameter]', style: { width: 'data(diameter)', height: 'data(diameter)' } },
    ...['page', 'redirect', 'failed', 'pending'].map((fate) => ({ selector: 'node.' + fate, style: { 'background-color': colour(fate) } })),
    { selector: 'node.folded', style: {
      'shape': 'round-rectangle', 'background-color': colour('sunken'), 'border-width': 2, 'border-color': colour('page'),
    } },
    { selector: 'node.folded.troubled', style: { 'border-color': colour('failed'), 'border-width': 3 } },
    { selector: 'node.unfolded', style: {
      'shape': 'round-rectangle', 'background-color': colour('page'), 'background-opacity': 0.06, 'border-width': 1,
      'border-color': colour('pending'), 'text-valign': 'top', 'text-margin-y': -4, 'font-weight': 'bold', 'font-size': 14, 'padding': '12px',
    } },
    { selector: 'node.chosen', style: { 'outline-width': 3, 'outline-offset': 2, 'outline-color': colour('accent'), 'font-weight': 'bold' } },
    { selector: 'edge', style: {
      'width': 'data(width)', 'curve-style': 'bezier', 'control-point-step-size': 16, 'opacity': 0.4, 'events': 'no', 'arrow-scale': 0.8,
      'line-color': colour('pending'), 'target-arrow-color': colour('pending'), 'target-arrow-shape': 'triangle',
    } },
    { selector: 'edge.faint', style: { 'opacity': 0.1, 'target-arrow-shape': 'none' } },
    { selector: 'edge.chosen', style: { 'line-color': colour('accent'), 'target-arrow-color': colour('accent'), 'opacity': 0.55 } },
    { selector: 'edge.redirect', style: {
      'line-style': 'dashed', 'line-color': colour('redirect'), 'target-arrow-color': colour('redirect'), 'opacity': 0.9,
    } },
  ];
}
