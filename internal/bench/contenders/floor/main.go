// Floor downloads a list of URLs with net/http, and neither keeps nor parses them. The URLs on
// one line are fetched one after another.
package main

import (
	"crypto/tls"
	"crypto/x509"
	"flag"
	"io"
	"log"
	"net/http"
	"os"
	"strings"
	"sync"

	"github.com/trawl/trawl/internal/bench/contenders/loopback"
)

func main() {
	workers := flag.Int("workers", 16, "requests in flight")
	caCert := flag.String("ca-cert", "", "the PEM certificate to trust")
	flag.Parse()
	list, err := os.ReadFile(flag.Arg(0))
	check(err)

	transport := &http.Transport{MaxIdleConnsPerHost: *workers, ForceAttemptHTTP2: true}
	if *caCert != "" {
		pem, err := os.ReadFile(*caCert)
		check(err)
		transport.TLSClientConfig = &tls.Config{RootCAs: x509.NewCertPool()}
		transport.TLSClientConfig.RootCAs.AppendCertsFromPEM(pem)
	}
	client := &http.Client{
		Transport:     loopback.Confine(transport),
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}

	lines := make(chan string, *workers)
	var group sync.WaitGroup
	for range *workers {
		group.Go(func() {
			for line := range lines {
				for url := range strings.FieldsSeq(line) {
					res, err := client.Get(url)
					check(err)
					_, err = io.Copy(io.Discard, res.Body)
					check(err)
					check(res.Body.Close())
				}
			}
		})
	}
	for line := range strings.Lines(string(list)) {
		lines <- line
	}
	close(lines)
	group.Wait()
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
