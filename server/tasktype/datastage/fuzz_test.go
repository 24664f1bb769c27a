package datastage

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzOutput(f *testing.F) {
	f.Add("Job Status\t: RUN OK (1)\r\nJob Wave Number\t: 7\nUser Status\t: not available\n\nStatus code = 0\n")
	f.Add("Job Status : (99999999999999999999)\nStatus code = -1004 DSJE_OPENFAIL")
	f.Fuzz(func(t *testing.T, output string) {
		if state, err := readInfo(output); err == nil {
			require.Contains(t, output, strconv.Itoa(state.status)+")", "a status is never made up")
		}
		if _, found := statusIn(output); found {
			require.Contains(t, output, "Status code = ")
		}
	})
}
