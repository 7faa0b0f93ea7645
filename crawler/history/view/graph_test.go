package view_test

import (
	"bytes"
	"encoding/xml"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/trawl/trawl/crawler/history"
	"github.com/trawl/trawl/crawler/history/view"
)

func TestGraphMLReadsBack(t *testing.T) {
	crawl, origin := crawled(t)
	graph := must(crawl.Graph(t.Context(), 0))
	type element struct {
		ID     string   `xml:"id,attr"`
		Source string   `xml:"source,attr"`
		Target string   `xml:"target,attr"`
		Data   []string `xml:"data"`
	}
	var read struct {
		Nodes []element `xml:"graph>node"`
		Edges []element `xml:"graph>edge"`
	}
	if err := xml.Unmarshal([]byte(written(t, view.GraphML, graph)), &read); err != nil {
		t.Fatal(err)
	}
	if len(read.Nodes) != 11 || len(read.Edges) != len(graph.Edges) {
		t.Fatalf("read %d nodes and %d edges", len(read.Nodes), len(read.Edges))
	}
	var lines []string
	paths := map[string]string{}
	for _, node := range read.Nodes {
		paths[node.ID] = node.Data[0]
		lines = append(lines, strings.Join(node.Data, "|"))
	}
	for _, edge := range read.Edges {
		lines = append(lines, paths[edge.Source]+">"+paths[edge.Target]+strings.Join(edge.Data, ""))
	}
	wantPhrases(t, strings.ReplaceAll(strings.Join(lines, "\n"), origin, ""),
		oddPath+"|"+oddTitle+"|page|200|1 ", "/lost|failed|404|2|http: 404 Not Found", "/docs/a>/lost ", "/old>/docs/atrue")
}

func TestGraphvizDrawsTheDOT(t *testing.T) {
	if _, err := exec.LookPath("dot"); err != nil {
		t.Skip(err)
	}
	crawl, _ := crawled(t)
	graph := must(crawl.Graph(t.Context(), 0))
	long := "http://other.test/?" + strings.Repeat(`\"é&`, 10_000) + `\`
	graph.Nodes = append(graph.Nodes, &history.Entry{URL: long, Method: "POST", Fate: history.Pending})

	var svg, complaints bytes.Buffer
	dot := exec.CommandContext(t.Context(), "dot", "-Tsvg")
	dot.Stdin, dot.Stdout, dot.Stderr = strings.NewReader(written(t, view.GraphDOT, graph)), &svg, &complaints
	if err := dot.Run(); err != nil || strings.Contains(complaints.String(), "Warning: ") {
		t.Fatalf("dot: %v\n%s", err, &complaints)
	}
	var drawn struct {
		Shapes []struct {
			Class string   `xml:"class,attr"`
			Lines []string `xml:"g>a>text"`
		} `xml:"g>g"`
	}
	if err := xml.Unmarshal(svg.Bytes(), &drawn); err != nil {
		t.Fatal(err)
	}
	counts, lines := map[string]int{}, []string{}
	for _, shape := range drawn.Shapes {
		counts[shape.Class]++
		lines = append(lines, shape.Lines...)
	}
	if counts["node"] != len(graph.Nodes) || counts["edge"] != len(graph.Edges) || !slices.Contains(lines, oddTitle) {
		t.Errorf("drew %v of %d nodes and %d edges, with the labels %q", counts, len(graph.Nodes), len(graph.Edges), lines)
	}
}
