package format

import (
	"cmp"
	"strings"

	"github.com/skillmend/skillmend/pipeline/lake"
	"github.com/skillmend/skillmend/pipeline/redact"
	"github.com/skillmend/skillmend/stages/ingest/internal/jsonview"
)

// Status reads a span's status as a word, as OpenTelemetry's number, or as an object with a code and a message.
func Status(v jsonview.Value) (status, message string) {
	if v.Kind() == jsonview.Object {
		v, message = v.First("status_code", "code", "statusCode"), v.First("description", "message").Text()
	}
	switch status = strings.ToUpper(v.Text()); status {
	case "0", "0.0", "UNSPECIFIED", "STATUS_CODE_UNSPECIFIED":
		return "UNSET", message
	case "1", "1.0":
		return "OK", message
	case "2", "2.0":
		return "ERROR", message
	}
	return strings.TrimPrefix(strings.TrimPrefix(status, "STATUS_CODE_"), "STATUSCODE."), message
}

// ReadOtherSpellings fills in the parent and the status that a span has under other keys than its format's.
// It refuses a span whose parent it sees and cannot read, since that would load as the root of its trace.
func ReadOtherSpellings(row *lake.Span, v jsonview.Value) error {
	var status, message, failure, unreadParent string
	var letters [32]byte
	for key, field := range v.All() {
		if !field.Truthy() {
			continue
		}
		switch string(appendLetters(letters[:0], key)) {
		case "parentid", "parentspanid", "parentobservationid", "parentrunid":
			row.ParentID = cmp.Or(row.ParentID, field.Text())
		case "parent", "parentspan", "parentspancontext", "parentcontext":
			if field.Kind() == jsonview.Object {
				field = field.First("span_id", "spanId", "id")
			}
			if unreadParent = key; field.Kind() == jsonview.String || field.Kind() == jsonview.Number {
				row.ParentID = cmp.Or(row.ParentID, field.Text())
			}
		case "references", "parentids", "spanparents":
			unreadParent = key
		case "statuscode":
			status, _ = Status(field)
		case "statusmessage", "statusdescription":
			message = field.Text()
		case "level":
			if strings.EqualFold(field.Text(), "error") {
				status = "ERROR"
			}
		case "error":
			if !strings.EqualFold(field.Text(), "false") {
				failure = cmp.Or(field.Get("message").Text(), field.Text())
			}
		}
	}
	if failure != "" && status == "" {
		status = "ERROR"
	}
	if row.Status == "" || row.Status == "UNSET" {
		row.Status = cmp.Or(status, row.Status)
	}
	if row.StatusMessage = cmp.Or(row.StatusMessage, message); row.Status == "ERROR" && failure != "true" && failure != "1" {
		row.StatusMessage = cmp.Or(row.StatusMessage, failure)
	}
	if row.ParentID == "" && unreadParent != "" {
		return &Fault{CauseUnknown, "a span of an unknown format, with its parent under the key " + redact.Cut(unreadParent, 30)}
	}
	return nil
}

// appendLetters spells a key in lower case, without the separators between its words.
func appendLetters(to []byte, key string) []byte {
	for i := range len(key) {
		if lower := key[i] | 0x20; lower >= 'a' && lower <= 'z' {
			to = append(to, lower)
		}
	}
	return to
}

// HasSpanID tells whether an object has a span id. Formats of other records use it to avoid claiming a span.
func HasSpanID(v jsonview.Value) bool {
	return v.Get("span_id").Truthy() || v.Get("context").Get("span_id").Truthy()
}
