package plan

import (
	"daybreak/api/types"
	"daybreak/server/batch"
)

// Flag is a done flag to write or to withdraw.
type Flag struct {
	Group, Dir, Path string
	Run              int64
	Present          bool
}

func (p *Plan) followTaskFlag(r *Run, i int) {
	t, template := r.task(i), r.spec(i).DoneFlag
	stands := template != "" && t.Met && r.passed(i)
	if r.Superseded || stands == (t.Flag != "") {
		return
	}
	if !stands {
		p.setFlag(r, r.spec(i).Group, &p.edit(r, i).Flag, "")
	} else if path, err := r.path(i, template); err == nil {
		p.setFlag(r, r.spec(i).Group, &p.edit(r, i).Flag, path)
	} else if t.Warning == nil {
		p.edit(r, i).Warning = new(batch.Say("task.flag_unwritten", "its done flag was not written: {error}", "error", batch.MessageOf(err)))
	}
}

func (p *Plan) followRunFlag(r *Run) {
	stands := r.command().DoneFlag != "" && r.State == types.RunStateSucceeded && r.tally[tallyStale] == 0 && !r.Skipped
	if r.Superseded || stands == (r.Flag != "") {
		return
	}
	path := ""
	if stands {
		path, _ = r.path(wholeRun, r.command().DoneFlag) // checked when the run was created
	}
	if path != r.Flag {
		p.editRun(r)
		p.setFlag(r, r.command().Agent, &r.Flag, path)
	}
}

// setFlag writes the flag at a path or, with no path, withdraws the one that is held.
func (p *Plan) setFlag(r *Run, group string, held *string, path string) {
	flag := Flag{Group: group, Dir: r.command().Dir, Path: path, Run: r.ID, Present: true}
	if path == "" {
		flag.Path, flag.Present = *held, false
	}
	*held, p.changes.Flags = path, append(p.changes.Flags, flag)
}

// withdrawFlags takes away the flags of a run that a newer one replaces.
func (p *Plan) withdrawFlags(r *Run) {
	if r.Flag != "" {
		p.editRun(r)
		p.setFlag(r, r.command().Agent, &r.Flag, "")
	}
	for i, t := range r.tasks {
		if t.Flag != "" {
			p.setFlag(r, r.spec(i).Group, &p.edit(r, i).Flag, "")
		}
	}
}
