package process

import (
	"bytes"
	"os"
	"strconv"
	"sync"
	"sync/atomic"
	"time"
)

// identity names one process for good: numbers are used again, but not with the same start time.
type identity struct {
	pid     int
	started string
}

type member struct {
	identity
	parent, group int
}

// roll is the living processes at one time.
type roll struct {
	byToken  map[string][]member
	byGroup  map[int][]member
	byParent map[int][]member
}

// census reads the process table. Callers that arrive together share one reading, so that stopping thousands of
// tasks does not read it thousands of times.
type census struct {
	mu    sync.Mutex
	last  *roll
	begun time.Time
	users atomic.Int64
}

// take gives a roll that was begun after the call.
func (c *census) take() *roll {
	asked := time.Now()
	c.users.Add(1)
	c.mu.Lock()
	defer c.mu.Unlock()
	for c.last == nil || c.begun.Before(asked) {
		c.begun = time.Now()
		if c.last = readRoll(); c.last == nil {
			time.Sleep(100 * time.Millisecond) // out of descriptors; an empty roll would call everything gone
		}
	}
	taken := c.last
	if c.users.Add(-1) == 0 {
		c.last = nil
	}
	return taken
}

func readRoll() *roll {
	entries, err := os.ReadDir("/proc")
	if err != nil {
		return nil
	}
	r := &roll{byToken: map[string][]member{}, byGroup: map[int][]member{}, byParent: map[int][]member{}}
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		process, living := inspect(pid)
		if !living {
			continue
		}
		r.byGroup[process.group] = append(r.byGroup[process.group], process)
		r.byParent[process.parent] = append(r.byParent[process.parent], process)
		if token := tokenOf(pid); token != "" {
			r.byToken[token] = append(r.byToken[token], process)
		}
	}
	return r
}

// inspect reads /proc/PID/stat. A zombie is not living, unless other threads of it still run.
func inspect(pid int) (process member, living bool) {
	const state, parent, group, threads, started = 0, 1, 2, 17, 19 // the fields after the name
	stat, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:])
	if len(fields) <= started {
		return member{}, false
	}
	process.identity = identity{pid, string(fields[started])}
	process.parent, _ = strconv.Atoi(string(fields[parent]))
	process.group, _ = strconv.Atoi(string(fields[group]))
	ended := fields[state][0] == 'Z' || fields[state][0] == 'X'
	count, _ := strconv.Atoi(string(fields[threads]))
	return process, !ended || count > 1
}

func tokenOf(pid int) string {
	environment, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/environ")
	for entry := range bytes.SplitSeq(environment, []byte{0}) {
		if token, found := bytes.CutPrefix(entry, []byte(TokenName+"=")); found {
			return string(token)
		}
	}
	return ""
}

func (id identity) living() bool {
	process, living := inspect(id.pid)
	return living && process.identity == id
}
