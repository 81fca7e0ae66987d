// The README's Go program. It works until a file named "stop" appears.
package main

import "os"

var total int

//go:noinline
func handle() {
	for i := 0; i < 500000; i++ {
		total += i
	}
}

func main() {
	for {
		handle()
		if _, err := os.Stat("stop"); err == nil {
			return
		}
	}
}
