package main

import (
	"io"
	"os/exec"
	"runtime"
	"runtime/pprof"
	"sync"
	"sync/atomic"
	"time"
)

const goroutines, depth = 50, 40

var total uint64

// Its frame is large, so many calls have to grow the stack and then start again.
//
//go:noinline
func descend(level int, scale float64) float64 {
	var room [100]float64
	room[level] = scale
	if level == 1 {
		runtime.Gosched()
		return room[level]
	}
	return descend(level-1, scale) + room[level]
}

func inlined(n uint64) { atomic.AddUint64(&total, n) }

type table struct{ rows []uint64 }

//go:noinline
func (t *table) get(row int) uint64 {
	found := t.rows[row]
	if row%2 == 0 {
		runtime.Gosched()
		return found
	}
	return 2 * found
}

//go:noinline
func larger[T int | float64](a, b T) T {
	atomic.AddUint64(&total, 1)
	if a > b {
		return a
	}
	return b
}

//go:noinline
func handle(t *table, row int) (failed bool) {
	defer func() { failed = recover() != nil }()
	inlined(t.get(row)) // looks up
	require(descend(depth, 0.5) == depth*0.5, "an argument has changed")
	inlined(uint64(larger(row, 3)) + uint64(larger(0.5, 2.5)))
	return
}

// Of each goroutine's two calls, one ends in a panic from a nil pointer.
func counts() {
	rows := &table{make([]uint64, goroutines)}
	var all sync.WaitGroup
	for i := 0; i < goroutines; i++ {
		all.Add(1)
		go func(row int) {
			defer all.Done()
			require(handle(nil, row) && !handle(rows, row), "a panic went astray")
		}(i)
	}
	all.Wait()
}

// All that makes the runtime look at stacks and at interrupted code.
func ordeal() {
	require(pprof.StartCPUProfile(io.Discard) == nil, "Go's own profiler does not start")
	go func() {
		for trace := make([]byte, 1<<20); ; time.Sleep(time.Millisecond) {
			runtime.GC()
			runtime.Stack(trace, true)
		}
	}()
	for running() {
		for i := 0; i < 10; i++ {
			counts()
			sink += leaf(500_000)
			visit()
		}
		require(exec.Command("true").Run() == nil, "a child has failed")
	}
	pprof.StopCPUProfile()
}
