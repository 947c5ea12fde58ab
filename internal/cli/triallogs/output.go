package triallogs

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/quietbench/quietbench/internal/results/humanize"
)

// output joins logs that are read at the same time. Like tail, it prints a title whenever another log goes on.
type output struct {
	mu    sync.Mutex
	w     io.Writer
	title string
	// midLine is true if the last write did not end a line.
	midLine bool
	// err is the first error in writing.
	err error
}

// copy prints a log line by line. Its error is that of reading the log.
func (o *output) copy(title string, log io.Reader) error {
	lines := bufio.NewReader(log)
	for isFirst := true; ; isFirst = false {
		line, err := lines.ReadSlice('\n')
		if len(line) > 0 || isFirst {
			o.write(title, line)
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return err
		}
	}
}

func (o *output) write(title string, text []byte) {
	o.mu.Lock()
	defer o.mu.Unlock()
	var heading string
	if title != o.title {
		heading = "==> " + humanize.Printable(title) + " <==\n"
		if o.midLine {
			heading = "\n" + heading
		}
	}
	o.title = title
	o.midLine = len(text) > 0 && !bytes.HasSuffix(text, []byte("\n"))
	if o.err == nil {
		_, o.err = fmt.Fprintf(o.w, "%s%s", heading, text)
	}
}
