// Package agents keeps the list of agents: it invites, changes and revokes them, and lets their sessions through to
// the dispatcher. It knows neither how a session is carried nor what is said in it.
package agents

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"daybreak/api/types"
	"daybreak/server/batch"
	"daybreak/server/cluster"
	"daybreak/server/plan"
	"daybreak/server/runner"
	"daybreak/server/store"
)

// joinTime is how long a join token can be used.
const joinTime = 24 * time.Hour

// Config is what the service works with.
type Config struct {
	Store *store.Store
	Hosts *runner.Hosts
	// Hub is nil when agents are switched off. Invitation holds what every join token says.
	Hub        *cluster.Hub
	Invitation cluster.Identity
	Version    string
	Log        *slog.Logger
	// Changed is called after any change of an agent.
	Changed func()
}

// Service is the list of agents, with their sessions.
type Service struct {
	config Config
	limits atomic.Pointer[map[string]plan.Agent]

	mu     sync.Mutex
	agents map[string]*agent
}

type agent struct {
	store.Agent
	visit   *visit
	refusal *types.Message // why its last session was not taken
}

// Open reads the agents from the store.
func Open(ctx context.Context, config Config) (*Service, error) {
	records, err := config.Store.Agents(ctx)
	s := &Service{config: config, agents: map[string]*agent{}}
	for _, record := range records {
		s.agents[record.Name] = &agent{Agent: record}
	}
	s.setLimits()
	return s, err
}

// Limits tells the dispatcher what each agent may be given.
func (s *Service) Limits() *map[string]plan.Agent { return s.limits.Load() }

func (s *Service) setLimits() {
	limits := make(map[string]plan.Agent, len(s.agents))
	for name, a := range s.agents {
		limits[name] = plan.Agent{Groups: s.served(a), Slots: a.Slots, Draining: a.Draining}
	}
	s.limits.Store(&limits)
}

// served gives the groups whose work an agent takes. Where the server runs nothing, the default group stands in for it.
func (s *Service) served(a *agent) []string {
	if s.config.Hosts != nil && s.config.Hosts.NoLocal() && slices.Contains(a.Groups, batch.DefaultGroup) {
		return append(slices.Clip(a.Groups), "")
	}
	return a.Groups
}

// On tells whether agents can connect to this server.
func (s *Service) On() bool { return s.config.Hub != nil }

// Trouble says why agents cannot connect although they are switched on, or is nil.
func (s *Service) Trouble() *types.Message {
	if s.On() {
		if err := s.config.Hub.Trouble(); err != nil {
			return new(batch.Say("agent.nats", "agents cannot reach the server: {error}", "error", err))
		}
	}
	return nil
}

// List gives the agents by name, each with those of the live attempts that are its own.
func (s *Service) List(live []types.Attempt) []types.Agent {
	running := map[string][]types.Attempt{}
	for _, attempt := range live {
		running[attempt.Runner] = append(running[attempt.Runner], attempt)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	list := make([]types.Agent, 0, len(s.agents))
	for _, name := range slices.Sorted(maps.Keys(s.agents)) {
		shown := s.agents[name].describe()
		shown.Load, shown.Running = len(running[name]), running[name][:min(len(running[name]), 100)]
		list = append(list, shown)
	}
	return list
}

func (a *agent) describe() types.Agent {
	shown := types.Agent{
		Name: a.Name, Version: a.Version, Groups: a.Groups, Slots: a.Slots, Draining: a.Draining,
		State: types.AgentStateUnreachable, Build: a.Build, Host: a.Host, Os: a.OS, Why: a.refusal,
	}
	if a.SeenAt != 0 {
		shown.SeenAt = time.UnixMicro(a.SeenAt).UTC()
	}
	switch {
	case a.visit != nil:
		shown.State = types.AgentStateConnected
	case a.refusal != nil:
		shown.State = types.AgentStateRefused
	case a.JoinHash != "":
		shown.State, shown.JoinUntil = types.AgentStateInvited, time.UnixMicro(a.JoinUntil).UTC()
	}
	return shown
}

var namePattern = regexp.MustCompile(`^[a-z0-9][a-z0-9_-]*$`)

func check(asked types.Agent) (groups []string, err error) {
	var faults []types.Fault
	if !namePattern.MatchString(asked.Name) || len(asked.Name) > 63 || asked.Name == batch.LocalRunner {
		faults = append(faults, batch.FaultAt("name", batch.Say("agent.name",
			"“{name}” cannot name an agent; use up to 63 of a-z, 0-9, _ and -, and not “local”", "name", asked.Name)))
	}
	for i, group := range asked.Groups {
		if problem := batch.CheckGroup(group); problem != nil {
			faults = append(faults, batch.FaultAt(fmt.Sprintf("groups[%d]", i), *problem))
		}
	}
	if len(faults) > 0 {
		return nil, batch.Faulty(faults...)
	}
	if len(asked.Groups) == 0 {
		return []string{batch.DefaultGroup}, nil
	}
	return slices.Compact(slices.Sorted(slices.Values(asked.Groups))), nil
}

// Invite adds an agent, and gives it with the token by which it joins, once.
func (s *Service) Invite(ctx context.Context, actor string, asked types.Agent) (types.Agent, error) {
	groups, err := check(asked)
	if err != nil {
		return types.Agent{}, err
	} else if !s.On() {
		return types.Agent{}, batch.Conflict(batch.Say("agent.off", "agents are switched off; start the server with --agents HOST:PORT"))
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.agents[asked.Name] != nil {
		return types.Agent{}, batch.Conflict(batch.Say("agent.exists", "there is an agent {name} already; revoke it or choose another name", "name", asked.Name))
	}
	invitation := s.config.Invitation
	invitation.Name, invitation.Join = asked.Name, rand.Text()
	a := &agent{}
	err = s.save(ctx, a, actor, "agent.create", store.Agent{
		Name: asked.Name, Groups: groups, Slots: asked.Slots, Draining: asked.Draining,
		JoinHash: cluster.Digest(invitation.Join), JoinUntil: time.Now().Add(joinTime).UnixMicro(),
	})
	shown := a.describe()
	shown.JoinToken = invitation.Token()
	return shown, err
}

func (s *Service) save(ctx context.Context, a *agent, actor, action string, record store.Agent) error {
	record.Version++
	err := s.config.Store.SaveAgent(ctx, record, types.AuditRecord{At: time.Now(), Actor: actor, Action: action, Target: record.Name, Details: types.Values{
		"groups": strings.Join(record.Groups, ","), "slots": fmt.Sprint(record.Slots), "draining": fmt.Sprint(record.Draining),
	}})
	if err == nil {
		a.Agent, s.agents[record.Name] = record, a
		s.setLimits()
		s.config.Changed()
	}
	return err
}

func (s *Service) find(name string) (*agent, error) {
	if a := s.agents[name]; a != nil {
		return a, nil
	}
	return nil, batch.NotFound(batch.Say("agent.unknown", "there is no agent {name}", "name", name))
}

// Change sets an agent's groups and slots. The tasks that it has stay with it.
func (s *Service) Change(ctx context.Context, actor string, asked types.Agent) (types.Agent, error) {
	groups, err := check(asked)
	s.mu.Lock()
	defer s.mu.Unlock()
	a, missing := s.find(asked.Name)
	if err := cmp.Or(missing, err); err != nil {
		return types.Agent{}, err
	}
	if asked.Version != a.Version {
		return types.Agent{}, batch.Conflict(batch.Say("agent.changed", "{name} has been changed since it was read; read it again", "name", a.Name))
	}
	record, regrouped := a.Agent, !slices.Equal(groups, a.Groups)
	record.Groups, record.Slots = groups, asked.Slots
	if err = s.save(ctx, a, actor, "agent.change", record); err == nil && regrouped {
		a.visit.end() // its next session serves the files of its new groups
	}
	return a.describe(), err
}

// Drain keeps new work from an agent, or lets it have some again.
func (s *Service) Drain(ctx context.Context, actor, name string, draining bool) (types.Agent, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	a, err := s.find(name)
	if err != nil {
		return types.Agent{}, err
	}
	record := a.Agent
	record.Draining = draining
	err = s.save(ctx, a, actor, "agent.drain", record)
	return a.describe(), err
}

// Revoke shuts an agent out for good. The tasks that it has are lost.
func (s *Service) Revoke(ctx context.Context, actor, name string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	a, err := s.find(name)
	if err == nil {
		err = s.config.Store.DeleteAgent(ctx, name, types.AuditRecord{At: time.Now(), Actor: actor, Action: "agent.revoke", Target: name})
	}
	if err != nil {
		return err
	}
	delete(s.agents, name)
	a.visit.end()
	s.setLimits()
	if s.config.Changed(); s.On() {
		s.config.Hub.Forget(ctx, name)
	}
	return nil
}
