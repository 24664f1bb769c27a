package agents

import (
	"context"
	"crypto/subtle"
	"time"

	"daybreak/api/types"
	"daybreak/server/batch"
	"daybreak/server/cluster"
	"daybreak/server/runner"
)

// visit is an agent's session.
type visit struct {
	session  *cluster.Session
	instance string
	over     chan struct{}
}

func (v *visit) end() {
	if v != nil {
		_ = v.session.Close()
	}
}

// Run serves agents until ctx ends.
func (s *Service) Run(ctx context.Context) error { return s.config.Hub.Run(ctx, s) }

func matches(secret, hash string) bool {
	return subtle.ConstantTimeCompare([]byte(cluster.Digest(secret)), []byte(hash)) == 1
}

// Admit lets an agent into NATS. Its first connection spends the join token and sets its password.
func (s *Service) Admit(ctx context.Context, name, password, join string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	a := s.agents[name]
	switch {
	case a == nil || password == "":
		return false
	case a.JoinHash == "":
		return matches(password, a.Hash)
	case !matches(join, a.JoinHash) || time.Now().UnixMicro() > a.JoinUntil:
		return false
	}
	record := a.Agent
	record.JoinHash, record.Hash = "", cluster.Digest(password)
	return s.save(ctx, a, "agent:"+name, "agent.join", record) == nil
}

// Serve passes a session on to the dispatcher, if the agent is who it says and can work with this server.
func (s *Service) Serve(name string, introduction cluster.Introduction, session *cluster.Session) {
	v := &visit{session: session, instance: introduction.Instance, over: make(chan struct{})}
	defer close(v.over)
	a, groups, before, refusal := s.enter(name, introduction, v)
	if refusal != nil {
		session.Refuse(refusal.Text)
		return
	}
	if before != nil {
		before.end()
		<-before.over
	}
	s.config.Log.Info("an agent has connected", "agent", name, "host", introduction.Host)
	if session.Welcome() == nil {
		s.config.Hosts.Attach(name, groups, session)
	}
	s.config.Log.Info("an agent's connection has ended", "agent", name)
	s.mu.Lock()
	defer s.mu.Unlock()
	if a.visit == v && s.agents[name] == a {
		a.visit = nil
		s.note(a)
	}
}

func (s *Service) enter(name string, said cluster.Introduction, v *visit) (a *agent, groups []string, before *visit, refusal *types.Message) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch a = s.agents[name]; {
	case a == nil || !matches(cluster.Digest(said.Secret), a.Hash):
		return nil, nil, nil, new(batch.Say("agent.unknown", "there is no agent {name}", "name", name))
	case a.visit != nil && a.visit.instance != said.Instance:
		return nil, nil, nil, new(batch.Say("agent.twice", "another process is connected as {name}, or was a moment ago", "name", name))
	}
	a.Build, a.Host, a.OS, a.refusal = said.Version, said.Host, said.OS, nil
	defer s.note(a)
	if said.Protocol != runner.Protocol {
		a.refusal = new(batch.Say("agent.version", "the agent's version {agent} cannot work with the server's version {server}; install the same on both",
			"agent", said.Version, "server", s.config.Version))
		return nil, nil, nil, a.refusal
	}
	before, a.visit = a.visit, v
	return a, s.served(a), before, nil
}

// note records that an agent was heard of. That is only for people, so it neither waits long nor fails anything.
func (s *Service) note(a *agent) {
	a.SeenAt = time.Now().UnixMicro()
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	_ = s.config.Store.SaveAgent(ctx, a.Agent)
	s.config.Changed()
}
