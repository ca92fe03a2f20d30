package dump

import "bytes"

// bufferedFiles holds, unparsed, the files of an archive that may not be needed: a stream cannot come back for them.
// A pool's renders repeat each other, so it keeps each distinct line once.
type bufferedFiles struct {
	lines   []string
	numbers map[string]uint32
	// size is about how much memory all that takes.
	size int64
}

type bufferedFile struct {
	size  int
	lines []uint32
}

// put reports whether there was room for the file, even if none of its lines is known.
func (s *bufferedFiles) put(data []byte, room int64) (file bufferedFile, kept bool) {
	const perUse, perLine, perFile = 4, 64, 512
	count := bytes.Count(data, []byte("\n")) + 1
	if s.size+int64(len(data)+count*(perUse+perLine)) > room {
		return file, false
	}
	if s.numbers == nil {
		s.numbers = map[string]uint32{}
	}
	file = bufferedFile{size: len(data), lines: make([]uint32, 0, count)}
	for line := range bytes.Lines(data) {
		number, known := s.numbers[string(line)]
		if !known {
			number, s.lines = uint32(len(s.lines)), append(s.lines, string(line))
			s.numbers[s.lines[number]] = number
			s.size += int64(len(line) + perLine)
		}
		file.lines = append(file.lines, number)
	}
	s.size += int64(count*perUse + perFile)
	return file, true
}

func (s *bufferedFiles) contents(file bufferedFile) []byte {
	data := make([]byte, 0, file.size)
	for _, number := range file.lines {
		data = append(data, s.lines[number]...)
	}
	return data
}
