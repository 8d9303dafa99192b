package yamltext

import (
	"iter"
	"slices"

	"gopkg.in/yaml.v3"
)

const mergeKey = "<<"

// Entries yields the keys and values of a mapping as they are written, and nothing for another node or nil.
func Entries(mapping *yaml.Node) iter.Seq2[*yaml.Node, *yaml.Node] {
	return func(yield func(key, value *yaml.Node) bool) {
		if mapping == nil || mapping.Kind != yaml.MappingNode {
			return
		}
		for pair := range slices.Chunk(mapping.Content, 2) {
			if !yield(pair[0], pair[1]) {
				return
			}
		}
	}
}

// Get returns the value of a key, following aliases and one level of merges. It is nil when absent or null.
func Get(mapping *yaml.Node, name string) *yaml.Node {
	_, value := entry(mapping, name)
	if _, merged := entry(mapping, mergeKey); value == nil && merged != nil {
		for _, source := range Items(Resolve(merged)) {
			if _, value = entry(source, name); value != nil {
				break
			}
		}
	}
	if value = Resolve(value); value == nil || isNull(value) {
		return nil
	}
	return value
}

// Line returns the line of a key, or that of the mapping where it lacks the key.
func Line(mapping *yaml.Node, name string) int {
	if key, _ := entry(mapping, name); key != nil {
		return key.Line
	}
	if mapping == nil {
		return 1
	}
	return mapping.Line
}

// Text returns a scalar as it is written, and "" for any other node or nil.
func Text(node *yaml.Node) string {
	if node == nil || node.Kind != yaml.ScalarNode || isNull(node) {
		return ""
	}
	return node.Value
}

// Items returns the items of a list. Any other node stands for a list of one.
func Items(node *yaml.Node) []*yaml.Node {
	if node == nil {
		return nil
	}
	if node.Kind != yaml.SequenceNode {
		return []*yaml.Node{node}
	}
	items := make([]*yaml.Node, len(node.Content))
	for i, item := range node.Content {
		items[i] = Resolve(item)
	}
	return items
}

// Resolve returns what an alias stands for, and any other node itself.
func Resolve(node *yaml.Node) *yaml.Node {
	if node != nil && node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

// SameExcept tells whether two documents hold the same entries in the same order, leaving out the named keys.
func (d *Document) SameExcept(other *Document, names ...string) bool {
	rest := func(root *yaml.Node) (nodes []*yaml.Node) {
		for key, value := range Entries(root) {
			if !slices.Contains(names, key.Value) {
				nodes = append(nodes, key, value)
			}
		}
		return nodes
	}
	return slices.EqualFunc(rest(d.Root), rest(other.Root), equal)
}

// equal never expands an alias, which could take exponential time. Only scalars are edited, so it compares those behind one.
func equal(a, b *yaml.Node) bool {
	return a.Kind == b.Kind && a.Tag == b.Tag && a.Value == b.Value &&
		Text(Resolve(a)) == Text(Resolve(b)) && slices.EqualFunc(a.Content, b.Content, equal)
}

// entry returns the last entry of that name, which is the one that agents use.
func entry(mapping *yaml.Node, name string) (key, value *yaml.Node) {
	for k, v := range Entries(mapping) {
		if k.Value == name {
			key, value = k, v
		}
	}
	return key, value
}

func isNull(node *yaml.Node) bool {
	return node.Kind == yaml.ScalarNode && node.Tag == "!!null"
}
