// Runs one workload, in which progress is a call of visit.
//
//	workloads NAME run SECONDS     prints the visits a second in the second half
//	workloads NAME truth SECONDS   prints the gain in points from halving the target
//	workloads NAME load SECONDS    is the client of a workload that has one outside
package main

import (
	"fmt"
	"log"
	"os"
	"sort"
	"sync/atomic"
	"time"
)

var (
	began             = time.Now()
	visits, lastVisit int64
	halvings          int64
)

//go:noinline
func visit() {
	atomic.StoreInt64(&lastVisit, int64(time.Since(began)))
	atomic.AddInt64(&visits, 1)
}

// The time per visit in seconds, after a lead-in in which queues fill or drain.
func pace(halved int64, window time.Duration) float64 {
	atomic.StoreInt64(&halvings, halved)
	time.Sleep(window / 2)
	count, start := atomic.LoadInt64(&visits), atomic.LoadInt64(&lastVisit)
	time.Sleep(window)
	return time.Duration(atomic.LoadInt64(&lastVisit)-start).Seconds() / float64(atomic.LoadInt64(&visits)-count)
}

func median(values []float64) float64 {
	sort.Float64s(values)
	return values[len(values)/2]
}

func main() {
	if len(os.Args) != 4 || workloads[os.Args[1]] == nil {
		log.Fatal("usage: workloads NAME run|truth|load SECONDS")
	}
	length, err := time.ParseDuration(os.Args[3] + "s")
	if err != nil {
		log.Fatal(err)
	}
	if os.Args[2] == "load" {
		go load(os.Args[1])
		time.Sleep(length)
		return
	}
	go workloads[os.Args[1]]()
	time.Sleep(500 * time.Millisecond)
	var results []float64
	for time.Since(began) < length {
		if os.Args[2] == "truth" {
			results = append(results, 100*(1-pace(1, 80*time.Millisecond)/pace(0, 80*time.Millisecond)))
		} else {
			results = append(results, 1/pace(0, 200*time.Millisecond))
		}
	}
	if os.Args[2] == "run" {
		results = results[len(results)/2:] // the profiler has then read the program's code
	}
	fmt.Println(median(results))
}
