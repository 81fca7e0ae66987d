// A server whose goroutines also spin, so that the collector must preempt them by signal.
package main

// #include <coz.h>
// static void visit(void) { COZ_PROGRESS_NAMED("request"); }
import "C"

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"os"
	"runtime"
	"time"
)

var spins uint64

func main() {
	go func() {
		for {
			spins++
		}
	}()
	go http.ListenAndServe("127.0.0.1:"+os.Args[1], http.HandlerFunc(func(answer http.ResponseWriter, request *http.Request) {
		fmt.Fprintf(answer, "%x", sha256.Sum256([]byte(request.URL.Path)))
		C.visit()
	}))
	for _, err := os.Stat("stop"); err != nil; _, err = os.Stat("stop") {
		time.Sleep(20 * time.Millisecond)
		runtime.GC()
	}
}
