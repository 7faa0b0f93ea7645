package seedfile_test

import (
	"fmt"
	"strings"

	"github.com/trawl/trawl/crawler/seedfile"
)

func ExampleRead() {
	fmt.Println(seedfile.Read(strings.NewReader("# shops\nShop.example/tea\n\nhttp://books.example:80\n")))
	// Output: [https://shop.example/tea http://books.example/] <nil>
}
