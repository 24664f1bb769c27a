package tasklog

import (
	"bytes"
	"io"
	"math"
	"os"
	"runtime"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybreak/api/types"
)

func written(t *testing.T, config Config, pieces ...string) string {
	w := NewWriter(config)
	for _, piece := range pieces {
		_, _ = io.WriteString(w, piece)
	}
	require.NoError(t, w.Close())
	content, _ := os.ReadFile(Path(config.Data, config.Attempt))
	return string(content)
}

func reading(t *testing.T, text string) *Reader {
	data := t.TempDir()
	written(t, Config{Data: data}, text)
	r := NewReader(data, 0)
	t.Cleanup(r.Close)
	return r
}

func TestALogUpToItsLimitIsWhole(t *testing.T) {
	text := strings.Repeat("加载成功", 10)
	assert.Equal(t, text, written(t, Config{Data: t.TempDir(), Limit: 120}, text[:30], text[30:90], text[90:]))
}

func TestManyTriesStayWithinTheLimitAndCutBetweenCharacters(t *testing.T) {
	config := Config{Data: t.TempDir(), Limit: 101}
	for range 20 {
		log := written(t, config, strings.Repeat("加载成功", 9), "end")
		config.Append = true
		assert.True(t, utf8.ValidString(log), log)
		assert.Regexp(t, `^[加载成功]{17}\n\[daybreak: .*]\n[加载成功]{15}end$`, log)
	}
}

func TestTail(t *testing.T) {
	long := strings.Repeat("x", 3*chunkSize) + "\n"
	for _, c := range []struct {
		text  string
		lines int64
		want  string
	}{
		{"", 5, ""}, {"a\nb\nc\n", 2, "b\nc\n"}, {"a\nb\nc", 1, "c"}, {"a\nb\n", 9, "a\nb\n"}, {"a\n", 0, ""},
		{"a\n\n\n", 2, "\n\n"}, {"a\n" + long + "b\n", 2, long + "b\n"},
	} {
		r := reading(t, c.text)
		size, err := r.Size()
		require.NoError(t, err)
		start, err := r.Tail(size, c.lines)
		require.NoError(t, err)
		assert.Equal(t, c.want, c.text[start:])
	}
}

func TestSearchIgnoresCaseAndPages(t *testing.T) {
	r := reading(t, "ok\nÉchec one\r\nok\n加载 éCHEC\néchec")
	matches, next, err := r.Search(t.Context(), "ÉCHEC", Place{Line: 1}, 2)
	require.NoError(t, err)
	assert.Equal(t, []types.LogMatch{{Line: 2, Offset: 3, Text: "Échec one"}, {Line: 4, Offset: 18, Text: "加载 éCHEC"}}, matches)
	matches, next, err = r.Search(t.Context(), "ÉCHEC", *next, 2)
	require.NoError(t, err)
	assert.Equal(t, []types.LogMatch{{Line: 5, Offset: 32, Text: "échec"}}, matches)
	assert.Nil(t, next)
}

func TestSearchFindsATextAcrossThePiecesOfALongLine(t *testing.T) {
	for before := 2*chunkSize - 8; before <= 2*chunkSize; before++ {
		r := reading(t, strings.Repeat("x", before)+"错误42"+strings.Repeat("y", chunkSize)+"\n错误42")
		matches, _, err := r.Search(t.Context(), "错误42", Place{Line: 1}, 9)
		require.NoError(t, err)
		require.Len(t, matches, 2)
		assert.Contains(t, matches[0].Text, "错误42")
		assert.LessOrEqual(t, len(matches[0].Text), matchSize)
		assert.EqualValues(t, 2, matches[1].Line)
	}
}

func TestFollowWaitsForTheFileAndTakesTheLastLines(t *testing.T) {
	data, ended := t.TempDir(), make(chan struct{})
	r := NewReader(data, 0)
	defer r.Close()
	var got bytes.Buffer
	require.NoError(t, r.Follow(t.Context(), &got, 0, math.MaxInt64, ended, func() error {
		written(t, Config{Data: data, Append: true}, "line\n")
		if got.Len() > 0 {
			close(ended)
		}
		return nil
	}))
	assert.Equal(t, "line\nline\n", got.String())
}

func TestAGigabyteIsReadInLittleMemory(t *testing.T) {
	const size = 1 << 30
	r := reading(t, "head\n")
	file, err := os.OpenFile(r.path, os.O_WRONLY, 0)
	require.NoError(t, err)
	_, err = file.WriteAt([]byte("\ntail\n"), size-6) // the hole before it takes no disk
	require.NoError(t, err)
	require.NoError(t, file.Close())

	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	end, err := r.Copy(io.Discard, 0, math.MaxInt64)
	require.NoError(t, err)
	start, err := r.Tail(end, 1)
	require.NoError(t, err)
	matches, _, err := r.Search(t.Context(), "TAIL", Place{Offset: size - 64<<20, Line: 2}, 1)
	require.NoError(t, err)
	runtime.ReadMemStats(&after)

	assert.EqualValues(t, size-5, start)
	assert.Equal(t, []types.LogMatch{{Line: 3, Offset: start, Text: "tail"}}, matches)
	assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(5<<20))
}
