// Shows the graph that the page holds.
const widget = trawlGraph(/** @type {HTMLElement} */ (document.getElementById('graph')));
widget.update(JSON.parse(document.getElementById('data')?.textContent ?? ''));
