package catalog

import (
	"iter"
	"maps"
	"strings"

	"daybreak/api/types"
	"daybreak/server/batch"
)

// ref names a definition.
type ref struct {
	kind types.Kind
	id   string
}

func (r ref) noun() string { return strings.TrimSuffix(string(r.kind), "s") }

func (r ref) String() string {
	if r.kind == types.KindSettings {
		return r.id
	}
	return r.noun() + " " + r.id
}

// kinds lists what a definition file holds, each kind after those that it may use.
func kinds() []types.Kind {
	return []types.Kind{
		types.KindConnections, types.KindChannels, types.KindVariables, types.KindPools, types.KindCalendars,
		types.KindFeeds, types.KindTasks, types.KindCommands,
	}
}

func editorOf(kind types.Kind) types.Role {
	if kind == types.KindConnections || kind == types.KindChannels || kind == types.KindSettings {
		return types.RoleAdmin
	}
	return types.RoleEditor
}

// shelf is where one kind lies in a snapshot and in a file. A definition passes as a pointer to its type, or as nil.
type shelf interface {
	get(defs *batch.Definitions, id string) any
	put(defs *batch.Definitions, id string, def any)
	ids(defs *batch.Definitions) iter.Seq[string]
	// fork gives a copy of a snapshot a map of its own.
	fork(defs *batch.Definitions)
	fresh() any
	clone(def any) any
	in(file *types.Definitions) []any
	add(file *types.Definitions, def any)
}

func shelfOf(kind types.Kind) shelf {
	type snapshot = *batch.Definitions
	type file = *types.Definitions
	switch kind {
	case types.KindCommands:
		return shelved(func(d snapshot) *map[string]*types.Command { return &d.Commands }, func(f file) *[]types.Command { return &f.Commands })
	case types.KindTasks:
		return shelved(func(d snapshot) *map[string]*types.Task { return &d.Tasks }, func(f file) *[]types.Task { return &f.Tasks })
	case types.KindVariables:
		return shelved(func(d snapshot) *map[string]*types.Variable { return &d.Variables }, func(f file) *[]types.Variable { return &f.Variables })
	case types.KindPools:
		return shelved(func(d snapshot) *map[string]*types.Pool { return &d.Pools }, func(f file) *[]types.Pool { return &f.Pools })
	case types.KindFeeds:
		return shelved(func(d snapshot) *map[string]*types.Feed { return &d.Feeds }, func(f file) *[]types.Feed { return &f.Feeds })
	case types.KindCalendars:
		return shelved(func(d snapshot) *map[string]*types.Calendar { return &d.Calendars }, func(f file) *[]types.Calendar { return &f.Calendars })
	case types.KindConnections:
		return shelved(func(d snapshot) *map[string]*types.Connection { return &d.Connections }, func(f file) *[]types.Connection { return &f.Connections })
	case types.KindChannels:
		return shelved(func(d snapshot) *map[string]*types.Channel { return &d.Channels }, func(f file) *[]types.Channel { return &f.Channels })
	}
	return settingsShelf{}
}

type mapShelf[T any] struct {
	entries func(*batch.Definitions) *map[string]*T
	list    func(*types.Definitions) *[]T
}

func shelved[T any](entries func(*batch.Definitions) *map[string]*T, list func(*types.Definitions) *[]T) shelf {
	return mapShelf[T]{entries, list}
}

func (s mapShelf[T]) get(defs *batch.Definitions, id string) any {
	if def := (*s.entries(defs))[id]; def != nil {
		return def
	}
	return nil
}

func (s mapShelf[T]) put(defs *batch.Definitions, id string, def any) {
	if def == nil {
		delete(*s.entries(defs), id)
		return
	}
	(*s.entries(defs))[id] = def.(*T)
}

func (s mapShelf[T]) ids(defs *batch.Definitions) iter.Seq[string] {
	return maps.Keys(*s.entries(defs))
}

func (s mapShelf[T]) fork(defs *batch.Definitions) {
	entries := s.entries(defs)
	if *entries = maps.Clone(*entries); *entries == nil {
		*entries = map[string]*T{}
	}
}

func (mapShelf[T]) fresh() any        { return new(T) }
func (mapShelf[T]) clone(def any) any { return new(*def.(*T)) }

func (s mapShelf[T]) in(file *types.Definitions) []any {
	list := *s.list(file)
	defs := make([]any, len(list))
	for i := range list {
		defs[i] = &list[i]
	}
	return defs
}

func (s mapShelf[T]) add(file *types.Definitions, def any) {
	*s.list(file) = append(*s.list(file), *def.(*T))
}

// settingsShelf holds one definition, which no file has.
type settingsShelf struct{ mapShelf[types.Settings] }

func (settingsShelf) get(defs *batch.Definitions, _ string) any { return &defs.Settings }
func (settingsShelf) fork(*batch.Definitions)                   {}

func (settingsShelf) put(defs *batch.Definitions, _ string, def any) {
	defs.Settings = merge(defaultSettings(), def.(*types.Settings))
}

func metaOf(def any) *types.Meta {
	switch def := def.(type) {
	case *types.Command:
		return &def.Meta
	case *types.Task:
		return &def.Meta
	case *types.Variable:
		return &def.Meta
	case *types.Pool:
		return &def.Meta
	case *types.Feed:
		return &def.Meta
	case *types.Calendar:
		return &def.Meta
	case *types.Connection:
		return &def.Meta
	}
	return &def.(*types.Channel).Meta
}

func versionOf(def any) *int {
	if settings, ok := def.(*types.Settings); ok {
		return &settings.Version
	}
	return &metaOf(def).Version
}
