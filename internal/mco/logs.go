package mco

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"slices"
	"time"

	"mcremediation.io/operator/internal/cluster"
)

const (
	// maxLogEntry bounds one line, and one error of several lines. A failed drain names all its pods in one line.
	maxLogEntry = 32 << 10
	// maxLogLines bounds what is kept of one log.
	maxLogLines = 256
)

// ScanLog streams the log of a daemon or the controller, and keeps only the last few lines of each known shape.
// from is the name of the pod. node is the daemon's node, if the log tells.
// Lines have a time only if the kubelet has put one before them, since klog's lacks the year.
// If reading fails, what was read until then is returned with the error.
func ScanLog(log io.Reader, from string) (lines []cluster.LogLine, node string, err error) {
	s := newLogScan()
	reader := bufio.NewReaderSize(log, maxLogEntry)
	for cut := false; err == nil; {
		var line []byte
		line, err = reader.ReadSlice('\n')
		// The rest of a long line must not pass for a line of its own.
		if !cut {
			s.read(bytes.TrimRight(line, "\r\n"))
		}
		if cut = errors.Is(err, bufio.ErrBufferFull); cut {
			err = nil
		}
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return s.result(Sanitize(from, maxName)), s.node, err
}

// NeedsLogs reports whether the logs may tell more about a node than its object does.
func NeedsLogs(n *cluster.Node) bool { return n.Failed() || Draining(n) }

// logKey says which earlier line a line replaces.
type logKey struct {
	kind cluster.LogKind
	node string
	// about is a pod or a pool, or tells two lines of one kind apart.
	about string
}

// logEntry is a line that is kept. Its text is raw until the end, since most entries are soon replaced.
type logEntry struct {
	logKey
	pod   string
	at    time.Time
	text  string
	order int
}

// logScan is the state of one pass over a log.
type logScan struct {
	kept  map[logKey]*logEntry
	count int
	// node is the daemon's own, and target the config of its latest update.
	node, target string
	// namespaces has the namespace of each pod being evicted, which some errors leave out.
	namespaces map[string]string
	// stamp is the kubelet's time for the line being read. It is valid only until the next line.
	stamp []byte
	// open is the error that the following lines continue, if any, and more is those lines.
	open *logEntry
	more []byte
	// inRawDiff is true while the daemon is printing a file as it is.
	inRawDiff bool
}

func newLogScan() *logScan {
	return &logScan{kept: map[logKey]*logEntry{}, namespaces: map[string]string{}}
}

func (s *logScan) read(line []byte) {
	s.stamp, line = cutStamp(line)
	message, isEntry := cutKlogHeader(line)
	if !isEntry {
		s.continueWith(line)
		return
	}
	s.closeEntry()
	if s.inRawDiff {
		if !endOfRawDiff.Match(message) {
			return
		}
		s.inRawDiff = false
	}
	for i := range logShapes {
		if shape := &logShapes[i]; len(message) >= len(shape.prefix) && string(message[:len(shape.prefix)]) == shape.prefix {
			shape.read(s, string(message), string(message[len(shape.prefix):]))
			return
		}
	}
}

// continueWith adds a line to the open error. The end of a command's output says most, so the middle gives way.
func (s *logScan) continueWith(line []byte) {
	if s.open == nil {
		return
	}
	if diffLine.Match(line[:min(len(line), len("\u00a0\u00a0\t"))]) {
		s.closeEntry()
		return
	}
	if len(s.more)+len(line) > maxLogEntry {
		s.more = s.more[:0]
	}
	s.more = append(append(s.more, '\n'), line...)
}

func (s *logScan) closeEntry() {
	if s.open != nil {
		s.open.text += string(s.more)
		s.open, s.more = nil, s.more[:0]
	}
}

// keep stores a line in place of the last one with its key. When there are too many, the older half goes.
func (s *logScan) keep(key logKey, text string) *logEntry {
	s.count++
	entry := &logEntry{logKey: key, text: text, order: s.count}
	if at, err := time.Parse(time.RFC3339Nano, string(s.stamp)); err == nil {
		entry.at = at.UTC()
	}
	s.kept[key] = entry
	if len(s.kept) > maxLogLines {
		for _, old := range s.inOrder()[:maxLogLines/2] {
			delete(s.kept, old.logKey)
		}
	}
	return entry
}

func (s *logScan) drop(outdated func(*logEntry) bool) {
	for key, entry := range s.kept {
		if outdated(entry) {
			delete(s.kept, key)
		}
	}
}

func (s *logScan) inOrder() []*logEntry {
	entries := make([]*logEntry, 0, len(s.kept))
	for _, entry := range s.kept {
		entries = append(entries, entry)
	}
	slices.SortFunc(entries, func(a, b *logEntry) int { return a.order - b.order })
	return entries
}

func (s *logScan) result(from string) []cluster.LogLine {
	s.closeEntry()
	var lines []cluster.LogLine
	for _, entry := range s.inOrder() {
		line := cluster.LogLine{
			Kind: entry.kind, From: from, At: entry.at, Node: Sanitize(entry.node, maxName), Pod: entry.pod,
			Text: shorten(redact(entry.text), maxMessage),
		}
		if line.Node == "" && line.Kind != cluster.LogEvictionRefused && line.Kind != cluster.LogRenderWaits {
			line.Node = s.node
		}
		lines = append(lines, line)
	}
	return lines
}

// cutStamp takes off the time that the kubelet puts before each line when it is asked to.
func cutStamp(line []byte) (stamp, rest []byte) {
	const shortest, longest = len("2006-01-02T15:04:05Z"), len(time.RFC3339Nano)
	if len(line) < shortest || !fits(line, "0000-00-00T00:00:00") {
		return nil, line
	}
	if end := bytes.IndexByte(line[:min(len(line), longest+1)], ' '); end > 0 {
		return line[:end], line[end+1:]
	}
	if len(line) <= longest {
		return line, nil
	}
	return nil, line
}

// cutKlogHeader returns what follows "E0102 15:04:05.000000    7 file.go:12] ". The header must start the line,
// which it never does in a diff, where each line starts with a sign or a space.
func cutKlogHeader(line []byte) (message []byte, found bool) {
	const longest = 128
	if len(line) == 0 || line[0] != 'I' && line[0] != 'W' && line[0] != 'E' && line[0] != 'F' || !fits(line[1:], "0000 00:00:00") {
		return nil, false
	}
	end := bytes.Index(line[:min(len(line), longest)], []byte("] "))
	if end < 0 {
		return nil, false
	}
	return line[end+len("] "):], true
}

// fits reports whether text starts like the layout, in which 0 stands for any digit.
func fits(text []byte, layout string) bool {
	if len(text) < len(layout) {
		return false
	}
	for i := range len(layout) {
		if isDigit := text[i]-'0' <= 9; text[i] != layout[i] && (layout[i] != '0' || !isDigit) {
			return false
		}
	}
	return true
}
