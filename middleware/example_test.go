package middleware_test

import (
	"fmt"

	"github.com/trawl/trawl/crawler"
	"github.com/trawl/trawl/middleware"
)

func ExampleStandard() {
	for _, m := range middleware.Standard(middleware.MaxDepth(3), middleware.Retries(1), middleware.DropParams("utm_*")) {
		fmt.Print(m.Name, " ")
	}
	// Output: drop-params scope traps depth private-address user-agent robots retry politeness bot-walls cookies
}

func ExampleWithout() {
	// For a site of your own, on your own network.
	for _, m := range middleware.Without(middleware.Standard(), middleware.NameRobots, middleware.NamePrivateGuard) {
		fmt.Print(m.Name, " ")
	}
	// Output: scope traps user-agent retry politeness bot-walls cookies
}

func ExampleDropParams() {
	req := crawler.Request{URL: "https://shop.example/shoes?utm_source=mail&size=42"}
	err := middleware.DropParams("utm_*").Admit(&req)
	fmt.Println(req.URL, err)
	// Output: https://shop.example/shoes?size=42 <nil>
}
