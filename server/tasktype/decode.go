package tasktype

import (
	"bufio"
	"errors"
	"io"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"daybreak/server/batch"
)

// Charset finds a character set by its name. The empty name is UTF-8.
func Charset(name string) (encoding.Encoding, error) {
	if name == "" {
		return unicode.UTF8, nil
	}
	charset, err := htmlindex.Get(name)
	if err != nil || charset == encoding.Replacement {
		return nil, batch.Invalid(batch.Say("task.encoding",
			"{name} is not a known character set; use a name such as utf-8, gb18030, gbk, big5 or windows-1252", "name", name))
	}
	return charset, nil
}

// Decoding gives a writer that turns text in the action's character set into UTF-8. Invalid bytes become U+FFFD.
// Closing it passes on what is left of a split character, and leaves to open.
func (x *Execution) Decoding(to io.Writer) io.WriteCloser { return &decoder{x: x, to: to} }

// Decode turns a whole text in the action's character set into UTF-8.
func (x *Execution) Decode(raw []byte) string {
	var text strings.Builder
	decoding := x.Decoding(&text)
	_, _ = decoding.Write(raw) // a Builder takes everything
	_ = decoding.Close()
	return strings.TrimPrefix(text.String(), "\ufeff")
}

// decoder builds its stages at the first write, since most programs write nothing.
type decoder struct {
	x      *Execution
	to     io.Writer
	stages []io.WriteCloser
	buffer *bufio.Writer // joins the small pieces that a transformer writes
}

func (d *decoder) Write(raw []byte) (int, error) {
	if d.stages == nil {
		charset, err := Charset(d.x.Job.Action.Encoding)
		if err != nil {
			return 0, err
		}
		d.buffer = bufio.NewWriterSize(d.to, 16<<10)
		d.stages = []io.WriteCloser{transform.NewWriter(d.buffer, charset.NewDecoder())}
		if charset != unicode.UTF8 {
			// Secrets reach a program as UTF-8. Decoded as something else they would pass the log's mask.
			d.stages = []io.WriteCloser{d.x.Mask.Writer(d.stages[0]), d.stages[0]}
		}
	}
	n, err := d.stages[0].Write(raw)
	return n, errors.Join(err, d.buffer.Flush())
}

func (d *decoder) Close() (err error) {
	if d.stages == nil {
		return nil
	}
	for _, stage := range d.stages {
		err = errors.Join(err, stage.Close())
	}
	d.stages = nil
	return errors.Join(err, d.buffer.Flush())
}
