package mask

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestText(t *testing.T) {
	m := New([]string{"abc", "cde", "", " padded\n"})
	assert.Equal(t, "x***y *** ****** ab ***", m.Text("xabcy abcde abcabc ab padded"))
	assert.Equal(t, "abc", New([]string{" "}).Text("abc"))
}

func TestAStreamIsMaskedAsAWholeTextIsHoweverItIsSplit(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	word := func(most int) string {
		letters := make([]byte, 1+random.IntN(most))
		for i := range letters {
			letters[i] = "abc"[random.IntN(3)]
		}
		return string(letters)
	}
	for range 5000 {
		secrets, text := []string{word(3), word(6)}, word(40)
		m := New(secrets)
		var got strings.Builder
		w := m.Writer(&got)
		for rest := text; rest != ""; {
			n, err := w.Write([]byte(rest[:1+random.IntN(min(5, len(rest)))]))
			require.NoError(t, err)
			rest = rest[n:]
		}
		require.NoError(t, w.Close())
		require.Equal(t, m.Text(text), got.String(), "%q in %q", secrets, text)
		for _, secret := range secrets {
			require.NotContains(t, got.String(), secret)
		}
	}
}

func TestOnlyThePossibleBeginningOfASecretIsHeldBack(t *testing.T) {
	var got strings.Builder
	_, err := New([]string{"sesame"}).Writer(&got).Write([]byte("open ses"))
	require.NoError(t, err)
	assert.Equal(t, "open ", got.String())
}
