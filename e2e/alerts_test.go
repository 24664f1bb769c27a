package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybreak/api/types"
	"daybreak/e2e/harness"
)

type alertMessage struct {
	Subject, Text string
	Count         int
}

// alertReceiver gives the definition of a webhook channel named ops, and what arrives through it.
func alertReceiver(t *testing.T) (string, chan alertMessage) {
	messages := make(chan alertMessage, 100)
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var message alertMessage
		assert.NoError(t, json.NewDecoder(r.Body).Decode(&message))
		messages <- message
	}))
	t.Cleanup(receiver.Close)
	return "channels: [{id: ops, type: webhook, url: '" + receiver.URL + "'}]\n", messages
}

func TestTwoHundredFailuresAreOneAlertAndThenOneRecovery(t *testing.T) {
	s := harness.New(t)
	channel, messages := alertReceiver(t)
	var tasks strings.Builder
	for i := range 200 {
		fmt.Fprintf(&tasks, "      - {id: load%d, run: test -e database_up, retry: {times: 3, delay: 10ms}}\n", i)
	}
	s.Serve()
	s.Apply(channel + "commands:\n  - id: cards\n    alerts: [{channel: ops}]\n    tasks:\n" + tasks.String())
	run := s.Run(1, "start", "cards", "--date", "2026-01-31", "--wait")
	s.Until("the alert", func() bool { return len(messages) > 0 })
	assert.Equal(t, "[Daybreak] 200 alerts: 200 failed", (<-messages).Subject)

	api := s.API()
	alarms, err := api.ListAlarmsWithResponse(t.Context(), &types.ListAlarmsParams{Limit: new(1)})
	require.NoError(t, err)
	require.Equal(t, 200, alarms.JSON200.Total)
	_, err = api.AcknowledgeAlarmsWithResponse(t.Context(), types.AcknowledgeRequest{Through: alarms.JSON200.Items[0].ID})
	require.NoError(t, err)
	alarms, err = api.ListAlarmsWithResponse(t.Context(), nil)
	require.NoError(t, err)
	assert.JSONEq(t, `{"items": [], "total": 0}`, string(alarms.Body))

	s.Write("database_up", "")
	s.Run(0, "resume", run.Ref(), "--wait")
	s.Stop()
	require.Len(t, messages, 1)
	recovery := <-messages
	assert.Equal(t, 1, recovery.Count)
	assert.Contains(t, recovery.Subject, "cards")

	s.Serve()
	alerts, err := api.ListAlertsWithResponse(t.Context(), &types.ListAlertsParams{Limit: new(1)})
	require.NoError(t, err)
	assert.Equal(t, "recovered", alerts.JSON200.Items[0].Event)
	assert.NotZero(t, alerts.JSON200.Items[0].DeliveredAt)
	grid, err := api.ListOutcomesWithResponse(t.Context(), &types.ListOutcomesParams{From: "20260101", To: "2026/2/1", Q: new("CARD")})
	require.NoError(t, err)
	assert.Equal(t, []types.Outcome{{Run: run.ID, DataDate: "2026-01-31", State: types.RunStateSucceeded}}, grid.JSON200.Items[0].Dates)
}

func TestARunWithoutAServerStillSendsItsAlert(t *testing.T) {
	t.Parallel()
	s := harness.New(t)
	channel, messages := alertReceiver(t)
	s.Write("batch.yaml", channel+`
variables: [{id: KEY, type: secret, value: open-sesame}]
commands: [{id: cards, alerts: [{channel: ops}], tasks: [{id: load, run: 'echo "bad key $KEY" >&2; exit 3'}]}]`)
	s.Run(1, "run", "batch.yaml")
	s.Until("the alert", func() bool { return len(messages) > 0 })
	message := <-messages
	assert.Contains(t, message.Text, "load of cards")
	assert.NotContains(t, message.Text, "open-sesame")
}
