package calendar

import (
	"regexp"
	"strings"

	"github.com/robfig/cron/v3"

	"daybreak/server/batch"
)

// cronLine is a parsed cron line. The library only parses: its own search for the next time skips and doubles fires
// at daylight-saving changes.
type cronLine struct{ *cron.SpecSchedule }

// anyDay is the bit with which the library marks a field written as * or ?.
const anyDay = 1 << 63

// sundayAsSeven matches an item of the weekday field that ends in 7, which the library does not take.
var sundayAsSeven = regexp.MustCompile(`^(?:([0-6])-)?7$`)

func parseCron(text string) (cronLine, error) {
	refuse := func(reason string) (cronLine, error) {
		return cronLine{}, batch.Invalid(batch.Say("cron.invalid",
			"“{cron}” is not a cron line ({reason}); write minute, hour, day, month and weekday, as in 30 1 * * MON-FRI", "cron", text, "reason", reason))
	}
	fields := strings.Fields(text)
	if strings.Contains(text, "=") {
		return refuse("the zone goes in the command's timezone")
	}
	if len(fields) >= 5 {
		items := strings.Split(fields[len(fields)-1], ",")
		for i, item := range items {
			if match := sundayAsSeven.FindStringSubmatch(item); match != nil {
				if items[i] = "0"; match[1] != "" {
					items[i] = match[1] + "-6,0"
				}
			}
		}
		fields[len(fields)-1] = strings.Join(items, ",")
	}
	parser := cron.NewParser(cron.SecondOptional | cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow | cron.Descriptor)
	parsed, err := parser.Parse(strings.Join(fields, " "))
	if err != nil {
		return refuse(err.Error())
	}
	spec, isLine := parsed.(*cron.SpecSchedule)
	if !isLine {
		return refuse("@every is an interval trigger")
	}
	line := cronLine{spec}
	if _, some := line.from(0); some {
		for day := dateAt(2000, 1, 1); day < dateAt(2001, 1, 1); day++ { // a leap year has every day that there is
			if line.picks(day) {
				return line, nil
			}
		}
	}
	return cronLine{}, batch.Invalid(batch.Say("cron.never", "the cron line “{cron}” never fires", "cron", text))
}

func has(set uint64, number int) bool { return set&(1<<number) != 0 }

// picks follows cron: when both the day and the weekday are given, either is enough.
func (c cronLine) picks(date Date) bool {
	_, month, day := date.utc().Date()
	byDay, byWeekday := has(c.Dom, day), has(c.Dow, int(date.weekday()))
	if (c.Dom|c.Dow)&anyDay != 0 {
		return has(c.Month, int(month)) && byDay && byWeekday
	}
	return has(c.Month, int(month)) && (byDay || byWeekday)
}

// from gives the line's first second of the day that is not before the given one.
func (c cronLine) from(second int) (int, bool) {
	for second < secondsPerDay {
		switch {
		case !has(c.Hour, second/3600):
			second += 3600 - second%3600
		case !has(c.Minute, second/60%60):
			second += 60 - second%60
		case !has(c.Second, second%60):
			second++
		default:
			return second, true
		}
	}
	return 0, false
}
