// Package view writes what package history finds: as text for a terminal, as pages that hold all
// they need, and in the formats of graph tools. Whatever was crawled stays text in each of them.
package view
