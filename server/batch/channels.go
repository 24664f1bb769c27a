package batch

import (
	"slices"

	"daybreak/api/types"
)

// ChannelsFor lists the channels whose rules want an event. A command without rules of its own adds the default channel.
func (d *Definitions) ChannelsFor(command *types.Command, rules []types.AlertRule, event types.AlertEvent) (channels []string) {
	if fallback := d.Settings.DefaultChannel; len(command.Alerts) == 0 && fallback != nil {
		rules = append(slices.Clip(rules), types.AlertRule{Channel: *fallback})
	}
	for _, rule := range rules {
		wanted := slices.Contains(rule.Events, event) ||
			len(rule.Events) == 0 && event != types.AlertEventSucceeded && event != types.AlertEventWarning
		if wanted && d.Channels[rule.Channel] != nil && !slices.Contains(channels, rule.Channel) {
			channels = append(channels, rule.Channel)
		}
	}
	return channels
}
