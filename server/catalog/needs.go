package catalog

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"daybreak/api/types"
	"daybreak/server/batch"
	"daybreak/server/calendar"
)

func (k *checker) needs(command *types.Command) {
	for i := range command.Tasks {
		for j, need := range command.Tasks[i].Needs {
			field := fmt.Sprintf("tasks[%d].needs[%d].", i, j)
			if k.require(field+"command", types.KindCommands, need.Command) && need.Task != "" && k.needed(need) < 0 {
				k.add(field+"task", notInCommand(need.Command, need.Task))
			}
		}
	}
}

func notInCommand(command, task string) types.Message {
	return batch.Say("catalog.not_in_command", "command {command} has no task {task}", "command", command, "task", task)
}

// needed gives the entry that a need names, which may be one expansion of it, or -1.
func (k *checker) needed(need types.Need) int {
	task, _, _ := strings.Cut(need.Task, "[")
	return k.entry(need.Command, task)
}

// entry gives the first place of a task in a command, or -1.
func (k *checker) entry(command, task string) int {
	places := k.entries[command]
	if places == nil {
		tasks := k.defs.Commands[command].Tasks
		places = make(map[string]int, len(tasks))
		for i := len(tasks) - 1; i >= 0; i-- {
			places[tasks[i].ID] = i
		}
		k.entries[command] = places
	}
	if place, found := places[task]; found {
		return place
	}
	return -1
}

// checkNeedCycles refuses needs by which tasks would wait for each other on one data date. Two commands may need
// each other's tasks, or yesterday's run, as long as no task ends up waiting for itself.
func (d *draft) checkNeedCycles(k *checker) {
	w := waits{checker: k, first: map[string]int{}, sameDay: map[string]bool{}}
	for _, at := range d.changed {
		if command, ok := d.after(at).(*types.Command); ok && hasNeeds(command) {
			w.include(command)
		}
	}
	for i := 0; i < len(w.commands); i++ {
		w.link(w.commands[i])
	}
	_, cycle := batch.Sort(len(w.nodes), func(node int) []int { return w.nodes[node].parents })
	slices.Reverse(cycle)
	var path []string
	for _, at := range cycle {
		if node := w.nodes[at]; node.entry >= 0 {
			path = append(path, node.command.ID+"/"+node.command.Tasks[node.entry].ID)
		}
	}
	if len(path) > 0 && w.nodes[cycle[0]].entry < 0 {
		path = append(path, path[0])
	}
	// The blame goes to a need of the cycle that the sources hold, or failing that to their part of the cycle.
	var blamed *origin
	for i := 0; i+1 < len(cycle); i++ {
		node := w.nodes[cycle[i]]
		where, defined := d.origins[ref{types.KindCommands, node.command.ID}]
		if defined && slices.Contains(node.needed, cycle[i+1]) {
			blamed = new(where.under(fmt.Sprintf("tasks[%d].needs", node.entry)))
			break
		}
		if defined && slices.ContainsFunc(cycle, func(at int) bool { return w.nodes[at].command != node.command }) {
			blamed = &where
		}
	}
	if blamed != nil {
		d.fail(*blamed, batch.Say("catalog.need_cycle", "the needs form a cycle, in which each task waits for the next: {path}", "path", strings.Join(path, " → ")))
	}
}

func hasNeeds(command *types.Command) bool {
	for i := range command.Tasks {
		if len(command.Tasks[i].Needs) > 0 {
			return true
		}
	}
	return false
}

// waits is the graph of what waits for what on one data date, over the commands that the changed ones can reach.
type waits struct {
	*checker
	commands []*types.Command
	first    map[string]int // a command's node for its whole run; those of its tasks follow
	nodes    []waiter
	sameDay  map[string]bool // by a need's date
}

type waiter struct {
	command         *types.Command
	entry           int // -1 for a whole run, or for all tasks below a stage
	parents, needed []int
}

func (w *waits) include(command *types.Command) int {
	if _, known := w.first[command.ID]; !known {
		w.first[command.ID], w.commands = len(w.nodes), append(w.commands, command)
		for entry := -1; entry < len(command.Tasks); entry++ {
			w.nodes = append(w.nodes, waiter{command: command, entry: entry})
		}
	}
	return w.first[command.ID]
}

func (w *waits) link(command *types.Command) {
	run, after := w.first[command.ID], make([][]int, len(command.Tasks))
	for i := range command.Tasks {
		var needed []int
		for _, need := range command.Tasks[i].Needs {
			other := w.defs.Commands[need.Command]
			if other == nil || !w.maybeSameDay(need.Date) || need.Task != "" && w.needed(need) < 0 {
				continue
			}
			needed = append(needed, w.include(other)+1+w.needed(need))
		}
		parents := slices.Clone(needed)
		for _, id := range command.Tasks[i].After {
			if parent := w.entry(command.ID, id); parent >= 0 {
				parents, after[i] = append(parents, run+1+parent), append(after[i], parent)
			}
		}
		w.nodes[run+1+i].parents, w.nodes[run+1+i].needed = parents, needed
		w.nodes[run].parents = append(w.nodes[run].parents, run+1+i)
	}
	if command.StageBarrier {
		w.linkStages(command, after)
	}
}

// linkStages has each task wait for those of lower stages. A task without a stage takes the highest of its parents'.
func (w *waits) linkStages(command *types.Command, after [][]int) {
	order, _ := batch.Sort(len(after), func(i int) []int { return after[i] })
	stages := make([]int, len(after))
	for _, i := range order {
		stages[i] = command.Tasks[i].Stage
		for _, parent := range after[i] {
			stages[i] = max(stages[i], stages[parent])
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return stages[a] - stages[b] })
	var barrier, lower []int
	for n, i := range order {
		if n > 0 && stages[i] > stages[order[n-1]] {
			w.nodes = append(w.nodes, waiter{command: command, entry: -1, parents: lower})
			barrier, lower = []int{len(w.nodes) - 1}, nil
		}
		node := w.first[command.ID] + 1 + i
		w.nodes[node].parents, lower = append(w.nodes[node].parents, barrier...), append(lower, node)
	}
}

// maybeSameDay tells whether a need's date takes in the data date itself on any day of a year, as month_start does.
func (w *waits) maybeSameDay(text string) bool {
	if found, known := w.sameDay[text]; known || text == "" {
		return found || text == ""
	}
	found := false
	if schedule, err := calendar.For(&types.Command{}, w.defs, time.UTC); err == nil {
		first := calendar.DateOf(time.Date(2028, time.January, 1, 0, 0, 0, 0, time.UTC))
		for date := first; date < first+366 && !found; date++ {
			from, to, _, err := schedule.Range(date, text)
			found = err == nil && from <= date && date <= to
		}
	}
	w.sameDay[text] = found
	return found
}
