package skills

import (
	"math"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/skillmend/skillmend/skills/internal/yamltext"
)

// texts returns the scalars of a list, or a lone one.
func texts(node *yaml.Node) []string {
	var values []string
	for _, item := range yamltext.Items(node) {
		if value := strings.TrimSpace(yamltext.Text(item)); value != "" {
			values = append(values, value)
		}
	}
	return values
}

// boolean also reads the spellings of YAML 1.1, which Python's loaders follow, and quoted ones.
func boolean(node *yaml.Node) (value, ok bool) {
	value, ok = map[string]bool{
		"true": true, "yes": true, "on": true, "false": false, "no": false, "off": false,
	}[strings.ToLower(yamltext.Text(node))]
	return value, ok
}

// positive reads a whole number above zero, quoted or not.
func positive(node *yaml.Node) (int, bool) {
	value, err := strconv.ParseFloat(strings.TrimSpace(yamltext.Text(node)), 64)
	if err != nil || value < 1 || value > math.MaxInt32 || value != math.Trunc(value) {
		return 0, false
	}
	return int(value), true
}

func isAgent(root *yaml.Node) bool {
	return yamltext.Get(root, promptKey) == nil &&
		(yamltext.Get(yamltext.Get(root, "metadata"), "id") != nil || yamltext.Get(root, "available_skills") != nil)
}

func field(mapping *yaml.Node, key string) string {
	return strings.TrimSpace(yamltext.Text(yamltext.Get(mapping, key)))
}

func switchOr(mapping *yaml.Node, key string, fallback bool) bool {
	if value, ok := boolean(yamltext.Get(mapping, key)); ok {
		return value
	}
	return fallback
}
