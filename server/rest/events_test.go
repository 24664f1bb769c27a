package rest_test

import (
	"bufio"
	"encoding/json"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybreak/api/types"
)

type stream struct {
	t *testing.T
	*bufio.Reader
}

// listen opens /events and reads its first change.
func (s *site) listen(token string) stream {
	response := s.open("GET", "/api/v1/events", "", "Authorization", "Bearer "+token)
	require.Equal(s.t, "text/event-stream", response.Header.Get("Content-Type"))
	events := stream{s.t, bufio.NewReader(response.Body)}
	require.Equal(s.t, types.Change{All: true}, events.next())
	return events
}

func (s stream) next() (change types.Change) {
	line, err := s.ReadString('\n')
	require.NoError(s.t, err)
	require.NoError(s.t, json.Unmarshal([]byte(strings.TrimPrefix(line, "data: ")), &change))
	_, err = s.Discard(1)
	require.NoError(s.t, err)
	return change
}

func TestChangesAreGatheredAndNoneIsLost(t *testing.T) {
	s := newSite(t)
	events := s.listen(s.token(types.RoleViewer))
	for i := range 10000 {
		s.server.Events.Publish(types.Change{Runs: []int64{int64(i % 50)}})
	}
	s.server.Events.Publish(types.Change{Alarms: true})
	runs, count := map[int64]bool{}, 0
	for change := (types.Change{}); !change.Alarms; count++ {
		change = events.next()
		for _, run := range change.Runs {
			runs[run] = true
		}
	}
	assert.Len(t, runs, 50)
	assert.Less(t, count, 100)

	s.server.Events.Publish(types.Change{Runs: make([]int64, 5000)})
	assert.Equal(t, types.Change{All: true}, events.next())
}

func TestAStreamEndsWithItsToken(t *testing.T) {
	for name, end := range map[string]func(s *site, admin, ann string){
		"logout": func(s *site, _, ann string) { s.call(ann, "POST /auth/logout", "").expect(204) },
		"delete": func(s *site, admin, _ string) { s.call(admin, "DELETE /users/ann", "").expect(204) },
		"disable": func(s *site, admin, _ string) {
			s.call(admin, "PUT /users/ann", `{"role": "viewer", "enabled": false, "version": 1}`).expect(200)
		},
		"expiry": func(s *site, _, _ string) {
			require.NoError(s.t, s.clock.BlockUntilContext(s.t.Context(), 1))
			s.clock.Advance(13 * time.Hour)
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			admin, ann := s.token(types.RoleAdmin), s.user("ann", types.RoleViewer)
			hers, other := s.listen(ann), s.listen(admin)
			end(s, admin, ann)
			_, err := hers.ReadByte()
			assert.Equal(t, io.EOF, err)

			s.server.Events.Publish(types.Change{System: true})
			assert.True(t, other.next().System)
			s.call(admin, "DELETE /tokens/admin", "").expect(204)
			_, err = other.ReadByte()
			assert.Equal(t, io.EOF, err)
		})
	}
}
