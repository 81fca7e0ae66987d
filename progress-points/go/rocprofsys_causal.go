// Package causal marks progress points for the rocprof-sys-causal profiler. Without the profiler each mark is a call of
// an empty function. Labels are compared by content.
package causal

type kind uintptr

// The profiler knows these by their numbers.
const (
	progress kind = iota
	begin
	end
	start
	finish
)

// A Token stands for one open request. It is 0 without the profiler, and may be dropped.
type Token uint64

// Progress counts one visit to a throughput point.
func Progress(label string) { rocprofsysCausalMarkV1(0, progress, label) }

// Begin opens a request at a latency point.
func Begin(label string) { rocprofsysCausalMarkV1(0, begin, label) }

// End closes the latest open request with this label, if there is one. Another goroutine may have opened it, but such
// requests have only a mean latency.
func End(label string) { rocprofsysCausalMarkV1(0, end, label) }

// Start starts a request at a latency point, and returns the token that finishes it:
//
//	defer causal.Finish("request", causal.Start("request"))
func Start(label string) Token { return rocprofsysCausalMarkV1(0, start, label) }

// Finish finishes that request, in any goroutine or profiled process of this host.
func Finish(label string, token Token) { rocprofsysCausalMarkV1(token, finish, label) }

// The profiler finds this function by its name and patches it. It reads the arguments from their registers, and may put
// a token in the place of the first.
//
//go:noinline
func rocprofsysCausalMarkV1(token Token, mark kind, label string) Token { return token }
