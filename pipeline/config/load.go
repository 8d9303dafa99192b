package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"gopkg.in/yaml.v3"
)

const maxFileSize = 1 << 20

// Load reads and validates a configuration file. Every error is an *Error.
func Load(path string) (*Config, error) {
	c, err := decodeFile(path)
	if err == nil {
		c.resolve()
		err = c.Validate()
	}
	if err == nil {
		return c, nil
	}
	var invalid *Error
	if !errors.As(err, &invalid) {
		invalid = &Error{Faults: []string{strings.TrimPrefix(err.Error(), "yaml: ")}}
	}
	invalid.Path = path
	return nil, invalid
}

func decodeFile(path string) (*Config, error) {
	abs, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, maxFileSize+1))
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	if len(text) > maxFileSize {
		return nil, errors.New("larger than 1 MiB, so it is no configuration file")
	}
	c := defaults(filepath.Dir(abs))
	return c, decode(text, c)
}

func decode(text []byte, c *Config) error {
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	decoder.KnownFields(true)
	// Every document is read, so that a stray "---" hides no setting.
	for {
		err := decoder.Decode(c)
		var mismatch *yaml.TypeError
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case errors.As(err, &mismatch):
			return &Error{Faults: reword(mismatch.Errors)}
		case err != nil:
			return explain(err, text)
		}
	}
}

// pasted matches what editors and chat windows leave in a file, and YAML's own messages do not name.
var pasted = regexp.MustCompile("(?m)^ *(\t)|(?:^ *|:|-)(\u00a0)|^(```)")

func explain(syntax error, text []byte) error {
	at := pasted.FindSubmatchIndex(text)
	for i, what := range []string{"is indented with a tab", "has a no-break space", "is a code fence"} {
		if at != nil && at[2*i+2] >= 0 {
			return fmt.Errorf("line %d %s, which YAML does not allow", 1+bytes.Count(text[:at[0]], []byte("\n")), what)
		}
	}
	return syntax
}

var (
	unknownKey = regexp.MustCompile(`field (.+) not found in type \S+$`)
	wrongType  = regexp.MustCompile("cannot unmarshal !!(\\w+)(?: `(.*)`)? into (.+)$")
)

// reword turns the decoder's messages, which speak of Go types, into the file's own terms.
func reword(messages []string) []string {
	for i, message := range messages {
		message = unknownKey.ReplaceAllString(message, `unknown setting "$1"`)
		if m := wrongType.FindStringSubmatch(message); m != nil {
			found := map[string]string{"seq": "a list", "map": "a group of settings"}[m[1]]
			if found == "" {
				found = fmt.Sprintf("%q", m[2])
			}
			message = strings.TrimSuffix(message, m[0]) + "found " + found + " where " + expected(m[3]) + " belongs"
		}
		messages[i] = message
	}
	return messages
}

func expected(goType string) string {
	switch {
	case goType == "time.Duration":
		return "a duration such as 10m"
	case goType == "bool":
		return "true or false"
	case goType == "string":
		return "text"
	case strings.HasPrefix(goType, "int"):
		return "an unquoted whole number"
	case strings.HasPrefix(goType, "float"):
		return "an unquoted number such as 0.3"
	case strings.HasPrefix(goType, "[]"):
		return "a list"
	}
	return "a group of settings"
}

func expandHome(path string) string {
	rest, found := strings.CutPrefix(path, "~/")
	if home, err := os.UserHomeDir(); found && err == nil {
		return filepath.Join(home, rest)
	}
	return path
}
