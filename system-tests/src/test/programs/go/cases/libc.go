//go:build libc

package main

// With this, Go's own linker makes a dynamic executable.
import _ "runtime/cgo"
