package langfuse

import (
	"github.com/skillmend/skillmend/stages/ingest/internal/format"
	"github.com/skillmend/skillmend/stages/ingest/internal/jsonview"
)

func addScores(b *format.Batch, list jsonview.Value) {
	// A list of traces has only the ids of their scores.
	if list.FirstElement().Kind() != jsonview.String {
		b.Each("scores", list, func(one jsonview.Value) error { return addScore(b, one) })
	}
}

func addScore(b *format.Batch, v jsonview.Value) error {
	at, err := format.Time("updatedAt", v.First("updatedAt", "updated_at", "timestamp"))
	if err != nil {
		return err
	}
	score := format.Score{
		TraceID: traceID(v), SpanID: v.First("observationId", "observation_id").Text(), ConversationID: v.First("sessionId", "session_id").Text(),
		Name: v.Get("name").Text(), Explanation: v.Get("comment").Text(), At: at,
	}
	// The newest API names what is scored in one field.
	switch subject := v.Get("subject"); subject.Get("kind").Text() {
	case "trace":
		score.TraceID = subject.Get("id").Text()
	case "observation":
		score.TraceID, score.SpanID = traceID(subject), subject.Get("id").Text()
	case "session":
		score.ConversationID = subject.Get("id").Text()
	case "experiment":
		return nil
	}
	if score.TraceID == "" && v.First("datasetRunId", "dataset_run_id").Truthy() {
		return nil // It judges a whole experiment, and no run.
	}
	switch v.First("dataType", "data_type").Text() {
	case "CORRECTION":
		return nil
	case "CATEGORICAL", "TEXT":
		// Beside a label, the value is only the category's number.
		score.Read(v.First("stringValue", "string_value", "value"))
	default:
		score.Read(v.Get("value"))
	}
	return b.AddScore(score)
}
