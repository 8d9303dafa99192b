package llm

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/google/renameio/v2"

	"github.com/skillmend/skillmend/pipeline/config"
	"github.com/skillmend/skillmend/pipeline/lake"
	"github.com/skillmend/skillmend/pipeline/redact"
)

const cacheLifetime = 30 * 24 * time.Hour

// cache keeps replies in files named after their input. Its errors cost only tokens, so it reports none.
type cache struct {
	dir      string
	settings config.LLM
	pruned   sync.Once
}

func (c *cache) path(request Request) string {
	s, sum := c.settings, sha256.New()
	_ = json.NewEncoder(sum).Encode([]any{s.BaseURL, s.Model, s.Command, s.Temperature, s.ReasoningEffort, s.ExtraBody, s.HeadersEnv, request})
	if request.CacheCutOff {
		fmt.Fprint(sum, s.MaxReplyTokens)
	}
	return filepath.Join(c.dir, fmt.Sprintf("%x.json", sum.Sum(nil)))
}

func (c *cache) get(request Request) (reply Reply, ok bool) {
	c.pruned.Do(c.prune)
	content, err := os.ReadFile(c.path(request))
	return reply, err == nil && json.Unmarshal(content, &reply) == nil
}

// put leaves out replies that another try might complete, and those that would put a secret on disk.
func (c *cache) put(request Request, reply Reply) {
	if len(reply.ToolCalls) == 0 {
		reply.Attached = "" // A server needs its reasoning back only with the results of calls.
	}
	if reply.CutOff && !request.CacheCutOff || reply.Message().size() == 0 || redact.HasSecret(reply.Content) || redact.HasSecret(reply.Attached) {
		return
	}
	if content, err := json.Marshal(reply); err == nil && os.MkdirAll(c.dir, lake.DirMode) == nil {
		_ = renameio.WriteFile(c.path(request), content, lake.FileMode)
	}
}

func (c *cache) prune() {
	entries, _ := os.ReadDir(c.dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > cacheLifetime {
			_ = os.Remove(filepath.Join(c.dir, entry.Name()))
		}
	}
}
