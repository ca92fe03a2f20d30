package rig

import (
	"bufio"
	"io"
	"net/http"
	"strings"
)

// RoundTripper makes a transport of a function.
type RoundTripper func(*http.Request) (*http.Response, error)

// RoundTrip calls the function.
func (f RoundTripper) RoundTrip(request *http.Request) (*http.Response, error) { return f(request) }

// RewriteLines changes a response line by line, which for a watch in JSON is event by event.
func RewriteLines(body io.ReadCloser, rewrite func(string) string) io.ReadCloser {
	return &rewrittenBody{Closer: body, lines: bufio.NewReader(body), rewrite: rewrite}
}

type rewrittenBody struct {
	io.Closer
	lines   *bufio.Reader
	rewrite func(string) string
	unread  strings.Reader
	err     error
}

func (b *rewrittenBody) Read(p []byte) (int, error) {
	for b.unread.Len() == 0 {
		if b.err != nil {
			return 0, b.err
		}
		var line string
		line, b.err = b.lines.ReadString('\n')
		b.unread.Reset(b.rewrite(line))
	}
	return b.unread.Read(p)
}
