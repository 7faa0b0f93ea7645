// Package browser runs pages in Chromium, so that callbacks and extractors see what their scripts
// build:
//
//	middleware.Standard(browser.Render(browser.Options{When: browser.NeedsScript}))
//
// Chromium has no network of its own. It is handed the response that the crawler already has, and
// each request of the page becomes a side fetch, which robots.txt, cookies, credentials, proxies,
// the private-address guard and archives treat like any other.
package browser
