package trigger

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"daybreak/api/types"
	"daybreak/server/batch"
	"daybreak/server/calendar"
	"daybreak/server/runner"
	"daybreak/server/variable"
)

const (
	// foldersBack is for how many days before the current data date a folder with a date in its path is watched.
	foldersBack = 7
	// A name that does not spell its data date out is sought this many days back and ahead.
	searchBack, searchAhead = 400, 35
)

// location is where a file trigger looks, and what the names there say about data dates. It never changes.
type location struct {
	trigger  *types.Trigger
	command  *types.Command
	defs     *batch.Definitions
	schedule *calendar.Schedule
	since    time.Time // when the trigger was saved
}

// templates gives the folder, and the pattern of names in it, before values are placed.
func (l *location) templates() (folder, pattern string) {
	if l.trigger.Type == types.TriggerTypeDirectory {
		return l.trigger.Path, cmp.Or(l.trigger.Pattern, "*")
	}
	folder, name := batch.SplitPath(l.command.Dir, l.trigger.Path)
	return folder, strings.NewReplacer(`[`, `\[`, `\`, `\\`).Replace(name)
}

// varies tells whether a name's value depends on the data date.
func (l *location) varies(name string) bool {
	if _, isParam := l.command.Params[name]; isParam || name == "COMMAND_ID" {
		return false
	}
	defined := l.defs.Variables[name]
	return defined == nil || variable.TypeOf(defined) != types.VariableTypeConstant
}

func (l *location) isDated(template string) bool {
	return slices.ContainsFunc(batch.References(template), l.varies)
}

// expand places the values of a data date in a template. With anyDate, those that vary become *.
func (l *location) expand(template string, date calendar.Date, anyDate bool) (string, error) {
	frozen := variable.Freeze(l.defs, l.schedule, date, l.command.Params, batch.References(template))
	var failure error
	text, err := batch.Expand(template, batch.AsPath, func(name string) (string, bool) {
		if anyDate && l.varies(name) {
			return "*", true
		}
		if value, isParam := l.command.Params[name]; isParam {
			return value, true
		}
		if name == "COMMAND_ID" {
			return l.command.ID, true
		}
		if message, failed := frozen.Errors[name]; failed {
			failure = batch.Invalid(message)
		}
		value, known := frozen.Values[name]
		return value, known
	})
	return text, cmp.Or(failure, err)
}

// place gives the watch for one data date, or with anyDate a description of those of all dates.
func (l *location) place(date calendar.Date, anyDate bool) (watch runner.Watch, err error) {
	folder, pattern := l.templates()
	if folder, err = l.expand(folder, date, anyDate); err != nil {
		return watch, err
	}
	if pattern, err = l.expand(pattern, date, true); err != nil {
		return watch, err
	}
	below, pattern := path.Split(pattern) // a value in the name may hold folders
	return runner.Watch{Dir: l.command.Dir, Folder: path.Join(folder, below), Pattern: pattern}, nil
}

// watches lists what to watch while a data date is the current one.
func (l *location) watches(current calendar.Date) ([]runner.Watch, error) {
	watch, err := l.place(current, false)
	if err != nil {
		return nil, err
	}
	watches := []runner.Watch{watch}
	if folder, _ := l.templates(); l.isDated(folder) {
		for date := current - foldersBack; date <= current+1; date++ {
			if watch, err := l.place(date, false); err == nil && !slices.Contains(watches, watch) {
				watches = append(watches, watch)
			}
		}
	}
	return watches, nil
}

var spelledDate = regexp.MustCompile(`(?:^|\D)((?:19|20)\d\d)[-_.]?(\d\d)[-_.]?(\d\d)`)

func dateInName(name string) (calendar.Date, bool) {
	for _, match := range spelledDate.FindAllStringSubmatch(name, -1) {
		if date, err := calendar.Parse(match[1] + match[2] + match[3]); err == nil {
			return date, true
		}
	}
	return 0, false
}

// dateOf gives the data date of a file that a watch has found: the one for which the trigger's path names that file,
// or else the one that a flag's name spells, or else the zero date. It is false if the path names the file for no date.
func (l *location) dateOf(watch runner.Watch, name string, current calendar.Date) (calendar.Date, bool) {
	spelled, isSpelled := dateInName(name)
	folder, pattern := l.templates()
	if !l.isDated(folder + pattern) {
		if isSpelled && l.trigger.Type == types.TriggerTypeFlag {
			return spelled, true
		}
		return 0, true
	}
	fits := func(date calendar.Date) bool {
		dated, err := l.expand(pattern, date, false)
		matches, _ := path.Match(strings.ToLower(path.Base(dated)), strings.ToLower(name)) // where case matters, the watch has seen to it
		if err != nil || !matches {
			return false
		}
		place, err := l.place(date, false)
		return err == nil && place == watch
	}
	if fits(current) {
		return current, true
	}
	if isSpelled && fits(spelled) {
		return spelled, true
	}
	for days := calendar.Date(1); days <= searchBack; days++ {
		if fits(current - days) {
			return current - days, true
		}
		if days <= searchAhead && fits(current+days) {
			return current + days, true
		}
	}
	return 0, false
}
