// Package config holds the settings of skillmend.yaml: their defaults, their meaning and their limits.
package config

import (
	"errors"
	"path/filepath"
	"slices"
	"time"
	_ "time/tzdata" // The timezone setting must work on hosts without a zone database.
)

// FileName is the configuration file that commands look for in the working directory.
const FileName = "skillmend.yaml"

// Config is every setting. After Load, all paths in it are absolute.
type Config struct {
	// Dir is the folder of the configuration file, or the working directory without one.
	Dir string `yaml:"-"`

	Data        string  `yaml:"data"`
	Spans       Strings `yaml:"spans"`
	Archives    Strings `yaml:"archives"`
	Transcripts Strings `yaml:"transcripts"`
	Scores      Strings `yaml:"scores"`
	Skills      Strings `yaml:"skills"`
	Agents      Strings `yaml:"agents"`
	// TranscriptsOf, unless empty, keeps only the sessions that ran in one of these folders or below.
	TranscriptsOf Strings `yaml:"transcripts_of"`
	// Timezone applies to archive times without an offset. Empty means that the user has not chosen, and reads as UTC.
	Timezone string `yaml:"timezone"`
	// Timeout bounds everything after analyze.
	Timeout time.Duration `yaml:"timeout"`
	// PassTokens names the variables with a forge's token that llm.command and verify.command get.
	// An empty list passes none. Nil passes all but the one that Publish.TokenEnv names.
	PassTokens Strings `yaml:"pass_tokens"`

	Analyze  Analyze  `yaml:"analyze"`
	OTel     OTel     `yaml:"otel"`
	Outcomes Outcomes `yaml:"outcomes"`
	Evidence Evidence `yaml:"evidence"`
	Redact   Redact   `yaml:"redact"`
	Diagnose Diagnose `yaml:"diagnose"`
	Improve  Improve  `yaml:"improve"`
	LLM      LLM      `yaml:"llm"`
	Verify   Verify   `yaml:"verify"`
	Impact   Impact   `yaml:"impact"`
	Publish  Publish  `yaml:"publish"`
	Serve    Serve    `yaml:"serve"`
	Notify   Notify   `yaml:"notify"`
	Agent    Agent    `yaml:"agent"`
	Replay   Replay   `yaml:"replay"`
}

// Default returns the settings that apply without a file, with paths under dir.
func Default(dir string) *Config {
	c := defaults(dir)
	c.resolve()
	return c
}

func defaults(dir string) *Config {
	return &Config{
		Dir:      dir,
		Data:     "skillmend-data",
		Skills:   Strings{"skills"},
		Timeout:  10 * time.Minute,
		Analyze:  defaultAnalyze(),
		OTel:     defaultOTel(),
		Evidence: defaultEvidence(),
		Diagnose: defaultDiagnose(),
		Improve:  defaultImprove(),
		LLM:      defaultLLM(),
		Verify:   defaultVerify(),
		Impact:   defaultImpact(),
		Publish:  defaultPublish(),
		Serve:    defaultServe(),
		Notify:   defaultNotify(),
		Agent:    defaultAgent(),
		Replay:   defaultReplay(),
	}
}

// Location returns the zone that Timezone names.
func (c *Config) Location() (*time.Location, error) {
	if c.Timezone == "Local" {
		return nil, errors.New("the host's zone would make results differ between machines")
	}
	return time.LoadLocation(c.Timezone)
}

// TranscriptProjects returns the folders of TranscriptsOf, each also with its links resolved, as a client may have recorded it.
func (c *Config) TranscriptProjects() []string {
	projects := []string{}
	for _, dir := range c.TranscriptsOf {
		projects = append(projects, filepath.Clean(dir))
		if resolved, err := filepath.EvalSymlinks(dir); err == nil {
			projects = append(projects, resolved)
		}
	}
	return slices.Compact(projects)
}

// Validate reports every setting that is out of range, as an *Error.
func (c *Config) Validate() error {
	var f violations
	f.require(c.Data != "", "data", "must name a directory")
	f.require(c.Timeout > 0, "timeout", "must be positive, such as 10m")
	_, err := c.Location()
	f.require(err == nil, "timezone", "must be a zone name such as UTC or Europe/Paris, not "+c.Timezone)
	for _, name := range c.PassTokens {
		f.require(isVariableName(name), "pass_tokens", "must name environment variables, not hold their values")
	}
	c.Analyze.validate(&f)
	c.OTel.validate(&f)
	c.Outcomes.validate(&f)
	c.Evidence.validate(&f)
	c.Redact.validate(&f)
	c.Diagnose.validate(&f, c)
	c.Improve.validate(&f)
	c.LLM.validate(&f)
	c.Verify.validate(&f)
	c.Impact.validate(&f)
	c.Publish.validate(&f)
	c.Serve.validate(&f)
	c.Notify.validate(&f)
	c.Agent.validate(&f)
	c.Replay.validate(&f, c.LLM)
	if len(f) > 0 {
		return &Error{Faults: f}
	}
	return nil
}

func (c *Config) resolve() {
	c.Data = c.abs(c.Data)
	c.Publish.OverlayDir = c.abs(c.Publish.OverlayDir)
	c.Agent.SpanLog = c.abs(c.Agent.SpanLog)
	for _, paths := range []Strings{c.Spans, c.Archives, c.Transcripts, c.TranscriptsOf, c.Scores, c.Skills, c.Agents} {
		for i, path := range paths {
			paths[i] = c.abs(path)
		}
	}
}

func (c *Config) abs(path string) string {
	if path = expandHome(path); path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(c.Dir, path)
}
