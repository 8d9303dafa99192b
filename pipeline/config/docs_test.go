package config

import (
	"os"
	"regexp"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"gopkg.in/yaml.v3"
)

func TestTheManualListsEverySettingWithItsDefault(t *testing.T) {
	page, err := os.ReadFile("../../docs/configuration.md")
	if err != nil {
		t.Fatal(err)
	}
	listed := regexp.MustCompile("(?s)```yaml\n(.*?)```").FindSubmatch(page)[1]
	documented := &Config{}
	if err := decode(listed, documented); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(defaults(""), documented, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("defaults (-code +manual):\n%s", diff)
	}
	all, err := yaml.Marshal(defaults(""))
	if err != nil {
		t.Fatal(err)
	}
	for _, key := range regexp.MustCompile(`(?m)^ *(\w+):`).FindAllSubmatch(all, -1) {
		if !regexp.MustCompile(`(?m)^ *` + string(key[1]) + `:`).Match(listed) {
			t.Errorf("the manual lacks %s", key[1])
		}
	}
}
