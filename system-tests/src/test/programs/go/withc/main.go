// Go calls C, which calls Go, until a file named "stop" appears.
package main

// #include "grind.h"
import "C"

import "os"

var sink uint64

//export back
func back() {
	for i := 0; i < 500_000; i++ {
		sink = sink*31 + 1 // is called back
	}
}

func main() {
	for _, err := os.Stat("stop"); err != nil; _, err = os.Stat("stop") {
		C.grind() // calls C
	}
}
