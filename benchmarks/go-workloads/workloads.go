package main

import (
	"encoding/json"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"sync"
	"sync/atomic"
	"time"
)

const stepsPerMicrosecond = 750

var workloads = map[string]func(){
	"limit":    func() { pipeline(3000, 2000) },
	"slack":    func() { pipeline(1400, 2000) },
	"fine":     func() { pipeline(60, 40) },
	"lock":     lock,
	"fork":     forkAndJoin,
	"pool":     pool,
	"sleepers": sleepers,
	"nap":      nap,
	"aside":    aside,
	"timer":    timer,
	"ticker":   ticker,
	"web":      func() { go serve(300); load("web") },
	"served":   func() { serve(300) },
	"crowd":    func() { serve(100) },
	"json":     func() { go serve(0); load("json") },
	"relay":    relay,
}

//go:noinline
func target(microseconds int64) (x int64) {
	for i := microseconds * stepsPerMicrosecond >> atomic.LoadInt64(&halvings); i > 0; i-- {
		x = x*6364136223846793005 + 1
	}
	return
}

//go:noinline
func other(microseconds int64) (x int64) {
	for i := microseconds * stepsPerMicrosecond; i > 0; i-- {
		x = x*6364136223846793005 + 1
	}
	return
}

//go:noinline
func doze() { time.Sleep(4 * time.Millisecond >> atomic.LoadInt64(&halvings)) }

func forever(pass func()) {
	for {
		pass()
	}
}

func pipeline(making, using int64) {
	items := make(chan int64, 4)
	go forever(func() { items <- target(making) })
	for range items {
		other(using)
		visit()
	}
}

func lock() {
	var held sync.Mutex
	pass := func() {
		other(600)
		held.Lock()
		target(1000)
		held.Unlock()
		visit()
	}
	go forever(pass)
	forever(pass)
}

func forkAndJoin() {
	for {
		var both sync.WaitGroup
		both.Add(2)
		go func() { target(2000); both.Done() }()
		go func() { other(1400); both.Done() }()
		both.Wait()
		other(500)
		visit()
	}
}

// More workers than a small machine has processors.
func pool() {
	jobs := make(chan int, 8)
	for i := 0; i < 16; i++ {
		go forever(func() { <-jobs; target(400); other(600); visit() })
	}
	forever(func() { jobs <- 1 })
}

func sleepers() {
	for i := 0; i < 4; i++ {
		go forever(func() { time.Sleep(6 * time.Millisecond); target(2000); visit() })
	}
}

// Here the sleep is what is halved.
func nap() { forever(func() { doze(); other(2000); visit() }) }

// The target runs all the time, and is worth nothing.
func aside() {
	go forever(func() { target(1000) })
	forever(func() { time.Sleep(3 * time.Millisecond); other(1000); visit() })
}

func timer() {
	go forever(func() { other(1000) })
	forever(func() { <-time.After(2 * time.Millisecond); target(2000); visit() })
}

// A pipeline with a chore in the background.
func ticker() {
	go func() {
		for range time.Tick(20 * time.Millisecond) {
			other(200)
		}
	}()
	pipeline(3000, 2000)
}

// Two goroutines that do little but wake each other.
func relay() {
	there, back := make(chan int64), make(chan int64)
	go forever(func() { back <- <-there + other(1) })
	for {
		for i := 0; i < 100; i++ {
			there <- other(1)
			<-back
		}
		visit()
	}
}

func address() string { return "127.0.0.1:" + os.Getenv("PORT") }

func serve(microseconds int64) {
	listener, err := net.Listen("tcp", address())
	if err != nil {
		log.Fatal(err)
	}
	log.Fatal(http.Serve(listener, http.HandlerFunc(func(answer http.ResponseWriter, request *http.Request) {
		result := map[string]any{"path": request.URL.Path, "value": target(microseconds)}
		if json.NewEncoder(answer).Encode(result) == nil {
			visit()
		}
	})))
}

func load(name string) {
	client := http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 8}}
	ask := func() {
		reply, err := client.Get("http://" + address())
		if err != nil {
			time.Sleep(10 * time.Millisecond)
			return
		}
		io.Copy(io.Discard, reply.Body)
		reply.Body.Close()
	}
	for i := 1; i < 8 && (name == "crowd" || name == "json"); i++ {
		go forever(ask)
	}
	forever(ask)
}
