// Each batch is one request, and each item a visit.
//
//	CGO_ENABLED=1 go build -ldflags=all=-linkmode=external && rocprof-sys-causal -- ./batches [BATCHES]
package main

import (
	"flag"
	"fmt"
	"log"
	"strconv"

	"rocprofsys/causal"
)

const items = 4

func main() {
	batches := 5000
	if flag.Parse(); flag.NArg() > 0 {
		var err error
		if batches, err = strconv.Atoi(flag.Arg(0)); err != nil {
			log.Fatal("the argument is the number of batches")
		}
	}
	state := uint64(1)
	for batch := 0; batch < batches; batch++ {
		causal.Begin("batch")
		for item := 0; item < items; item++ {
			for step := 0; step < 200_000; step++ {
				state = (state ^ state>>7) * 31
			}
			causal.Progress("item")
		}
		causal.End("batch")
	}
	fmt.Printf("%d batches, checksum %d\n", batches, state)
}
