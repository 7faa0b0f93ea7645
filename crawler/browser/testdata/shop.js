// A shop with a client-side router: every path is served the same empty page.
import {Component, h, render} from './preact/preact.module.js';

/** @typedef {{slug: string, name: string, price: string}} Book */

class Shop extends Component {
  /** @type {{books?: Book[]}} */
  state = {};

  /** @returns {Promise<void>} */
  async componentDidMount() {
    this.setState({books: await (await fetch('/api/books')).json()});
  }

  /** @returns {import('preact').ComponentChild} */
  render() {
    const {books} = this.state;
    if (!books) return h('p', null, 'Loading…');
    const book = books.find(({slug}) => location.pathname === `/books/${slug}`);
    document.title = book?.name ?? 'Books';
    if (book) return h('article', null, h('h1', null, book.name), h('p', {class: 'price'}, book.price));
    return h('ul', null, books.map(({slug, name}) => h('li', {key: slug}, h('a', {href: `/books/${slug}`}, name))));
  }
}

render(h(Shop, null), document.getElementById('root'));
