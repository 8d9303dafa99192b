package skills

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/skillmend/skillmend/skills/internal/yamltext"
)

const maxFileSize = 1 << 20

var errTooLarge = errors.New("it is larger than the limit of 1 MiB")

// readFile reads no more than it takes to tell that a file is too large. Its errors leave out the path.
func readFile(path string) (string, error) {
	var content []byte
	file, err := os.Open(path)
	if err == nil {
		defer file.Close()
		content, err = io.ReadAll(io.LimitReader(file, maxFileSize+1))
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return string(content), err
}

// Text returns a file's content as UTF-8 without a byte order mark, for showing it. Line ends stay.
func Text(content string) string {
	return strings.ToValidUTF8(withoutBOM(content), "\uFFFD")
}

// withoutBOM decodes UTF-16, and leaves the bytes of anything else as they are.
func withoutBOM(content string) string {
	text, _, _ := transform.String(unicode.BOMOverride(transform.Nop), content) // These decoders replace what they cannot read.
	return text
}

func decode(content string) (string, error) {
	if len(content) > maxFileSize {
		return "", errTooLarge
	}
	text := withoutBOM(content)
	if strings.Contains(text, "\x00") {
		return "", errors.New("it is not text; save it as UTF-8")
	}
	return text, nil
}

// encode returns text in the encoding of like, byte order mark included.
func encode(text, like string) string {
	order := unicode.LittleEndian
	switch {
	case strings.HasPrefix(like, "\uFEFF"):
		return "\uFEFF" + text
	case strings.HasPrefix(like, "\xfe\xff"):
		order = unicode.BigEndian
	case !strings.HasPrefix(like, "\xff\xfe"):
		return text
	}
	encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text) // UTF-16 holds every character.
	return encoded
}

// frontmatter is what follows the settings of a Markdown file.
type frontmatter struct {
	present bool
	// closer is the line that ends the settings. It is empty when that line is missing.
	closer string
	body   string
}

var (
	opener = regexp.MustCompile(`^---[ \t]*[\r\n]`)
	closer = regexp.MustCompile(`^(---+|\.\.\.)\s*$`)
)

// splitFrontmatter parses the settings together with the lines above them, so that line numbers are the file's.
// Settings that are never closed end at the first blank line.
func splitFrontmatter(text string) (frontmatter, *yamltext.Document, error) {
	none, _ := yamltext.Parse("")
	start := len(text) - len(strings.TrimLeft(text, " \t\r\n"))
	if !opener.MatchString(text[start:]) {
		return frontmatter{body: text}, none, nil
	}
	front := frontmatter{present: true}
	end, firstBlank := start, len(text)
	for i, line := range yamltext.Lines(text[start:]) {
		if i > 0 && closer.MatchString(line) {
			front.closer = line
			break
		}
		if strings.TrimSpace(line) == "" {
			firstBlank = min(firstBlank, end)
		}
		end += len(line)
	}
	if front.closer == "" {
		end = firstBlank
	}
	front.body = text[end+len(front.closer):]
	settings, err := yamltext.Parse(text[:end])
	if err == nil && len(settings.Root.Content) == 0 && (len(settings.Faults) > 0 || front.closer == "") {
		// The dashes are a horizontal rule, not frontmatter.
		return frontmatter{body: text}, none, nil
	}
	return front, settings, err
}
