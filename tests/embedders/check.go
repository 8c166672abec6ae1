// check DIR [ROUNDS] checks a folder with a new engine each round, for `cargo xtask embed`.
package main

import (
	"context"
	"fmt"
	"os"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"time"

	"gruntle"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func residentKB() int {
	debug.FreeOSMemory()
	_, rest, _ := strings.Cut(string(must(os.ReadFile("/proc/self/status"))), "VmRSS:")
	return must(strconv.Atoi(strings.Fields(rest)[0]))
}

func main() {
	rounds, settled := 1, 0
	if len(os.Args) > 2 {
		rounds = must(strconv.Atoi(os.Args[2]))
	}
	var answer *gruntle.CheckAnswer
	times := make([]time.Duration, rounds)
	for round := range rounds {
		start := time.Now()
		engine := must(gruntle.OpenDir(os.Args[1], gruntle.Options{}))
		answer = must(engine.Check(context.Background(), gruntle.CheckRequest{}))
		engine.Close()
		times[round] = time.Since(start)
		if round == rounds/5 {
			settled = residentKB()
		}
	}

	fmt.Println("growth in kB:", residentKB()-settled)
	slices.Sort(times)
	fmt.Println("median in ms:", times[rounds/2].Seconds()*1000)
	for _, diagnostic := range answer.Diagnostics {
		fmt.Println("code:", diagnostic.Code)
	}
}
