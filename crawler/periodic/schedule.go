package periodic

import (
	"fmt"
	"strings"
	"time"

	"github.com/robfig/cron/v3"
)

// A Schedule returns when the next pass is due, given when the last one began.
type Schedule func(began time.Time) time.Time

// Every returns a schedule with an interval from the start of one pass to the start of the next.
func Every(interval time.Duration) Schedule {
	return func(began time.Time) time.Time { return began.Add(interval) }
}

// Cron parses a schedule of five fields, as in "30 4 * * mon-fri", or a name such as "@daily".
// Times are local, unless the schedule begins with a zone, as in "TZ=Asia/Tokyo 0 9 * * *".
func Cron(spec string) (Schedule, error) {
	// The space keeps the parser from panicking on a zone that nothing follows.
	normal := strings.Join(strings.Fields(spec), " ")
	if strings.Contains(normal, "TZ=") && !strings.Contains(normal, " ") {
		normal += " "
	}
	parsed, err := cron.ParseStandard(normal)
	if err != nil {
		return nil, fmt.Errorf("%q is not a cron schedule such as \"30 4 * * *\": %w", spec, err)
	}
	if parsed.Next(time.Now()).IsZero() {
		return nil, fmt.Errorf("the time of the cron schedule %q never comes", spec)
	}
	return func(began time.Time) time.Time { return parsed.Next(began.Local()) }, nil
}
