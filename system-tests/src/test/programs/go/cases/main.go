// Runs the case that its argument names. Most work until a file named "stop" appears.
package main

import (
	"os"
	"runtime"
	"sort"
	"sync"
	"time"

	"rocprofsys/causal"
)

var sink uint64

func running() bool {
	_, err := os.Stat("stop")
	return err != nil
}

func require(holds bool, what string) {
	if !holds {
		panic(what)
	}
}

//go:noinline
func visit() { sink++ }

func stir(state uint64, steps int) uint64 {
	for ; steps > 0; steps-- {
		state = (state ^ state>>7) * 31 // stirs
	}
	return state
}

//go:noinline
func leaf(steps int) uint64 {
	return stir(uint64(steps), steps) // inlines
}

type link struct {
	next *link
	load [4]uint64
}

func lines() {
	numbers := make([]int, 5000)
	for running() {
		sink += leaf(300_000) // calls a leaf
		for i := range numbers {
			numbers[i] = i * 7919 % len(numbers)
		}
		sort.Ints(numbers) // sorts
		for i := 0; i < 5000; i++ {
			sink += uint64(time.Now().Nanosecond()) // reads the clock
		}
		var list *link
		for i := 0; i < 30_000; i++ {
			list = &link{next: list}
		}
		runtime.KeepAlive(list)
		visit()
	}
}

// The maker takes three units of time for each item, and the user two.
func pipeline() {
	items := make(chan uint64, 1)
	go func() {
		for {
			items <- maker()
		}
	}()
	for running() {
		sink += user(<-items)
		visit()
	}
}

//go:noinline
func maker() (x uint64) {
	for i := 0; i < 1_500_000; i++ {
		x = x*6364136223846793005 + 1
	}
	return
}

//go:noinline
func user(x uint64) uint64 {
	for i := 0; i < 1_000_000; i++ {
		x = x*6364136223846793005 + 1
	}
	return x
}

// Its pace is that of its sleep, whatever the maker does.
func sleeper() {
	go func() {
		for {
			maker()
		}
	}()
	for kept := []int{1, 2, 3}; running(); {
		before := time.Now()
		time.Sleep(4 * time.Millisecond) // sleeps
		require(time.Since(before) >= 4*time.Millisecond, "a sleep was cut short")
		require(kept[0]+kept[1]+kept[2] == 6, "a sleep changed its caller's frame")
		visit()
	}
}

// Each request begins and ends on whichever threads run its goroutine, beside others.
func requests() {
	var all sync.WaitGroup
	for i := 0; i < 8; i++ {
		all.Add(1)
		go func() {
			defer all.Done()
			for running() {
				causal.Begin("paired")
				token := causal.Start("token")
				require(token != 0, "there is no token")
				leaf(100_000)
				time.Sleep(2 * time.Millisecond)
				causal.End("paired")
				finished := make(chan bool)
				go func() { causal.Finish("token", token); close(finished) }()
				<-finished
			}
		}()
	}
	all.Wait()
}

func main() {
	os.WriteFile("ready", nil, 0o666)
	map[string]func(){
		"lines": lines, "pipeline": pipeline, "sleeper": sleeper, "requests": requests, "counts": counts, "ordeal": ordeal,
	}[os.Args[1]]()
	os.Stdout.WriteString("unharmed\n")
}
