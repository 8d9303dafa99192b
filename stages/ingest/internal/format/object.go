package format

import (
	"encoding/json"

	"github.com/skillmend/skillmend/stages/ingest/internal/jsonview"
)

// Object collects the attributes of a record whose format has them in another shape. The zero value is empty.
type Object struct {
	members []byte
}

// Set adds a value, unless it is null.
func (o *Object) Set(key string, v jsonview.Value) {
	if v.Kind() != jsonview.Null {
		o.add(key, v.Raw())
	}
}

// SetText adds a string, unless it is empty.
func (o *Object) SetText(key, text string) {
	if text != "" {
		o.add(key, quote(text))
	}
}

// SetAll adds the members of an object, with prefix before their keys.
func (o *Object) SetAll(prefix string, object jsonview.Value) {
	if object.Kind() == jsonview.Object {
		for key, member := range object.All() {
			o.Set(prefix+key, member)
		}
	}
}

func (o *Object) add(key, value string) {
	if len(o.members) > 0 {
		o.members = append(o.members, ',')
	}
	o.members = append(append(append(o.members, quote(key)...), ':'), value...)
}

func (o *Object) String() string { return "{" + string(o.members) + "}" }

func quote(text string) string {
	quoted, _ := json.Marshal(text) // Marshalling a string cannot fail.
	return string(quoted)
}

// Build returns an object as a value, which can be searched until the next call.
func (b *Batch) Build(o *Object) (jsonview.Value, error) {
	v, _, err := b.built.Parse(o.String())
	return v, err
}
