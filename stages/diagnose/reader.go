package diagnose

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/skillmend/skillmend/internal/judgments"
	"github.com/skillmend/skillmend/internal/prompt"
	"github.com/skillmend/skillmend/pipeline/llm"
	"github.com/skillmend/skillmend/pipeline/redact"
	"github.com/skillmend/skillmend/pipeline/runner"
)

const (
	// maxRunBytes keeps one very long run from taking the tokens of many, and minRunBytes is the least that is worth reading.
	maxRunBytes = 60_000
	minRunBytes = 3000
	// replyTokens is a typical reply, without a reasoning model's hidden tokens.
	replyTokens = 400
	// After so many runs in a row without a usable reply, the model is not asked again tonight.
	maxFailures = 8
	// Before the first usable reply, this many failures end the work on a skill.
	// The next skill gets a try, since the cause may be in the skill or its runs.
	maxFailuresAtFirst = 3
)

var (
	errTime   = errors.New("time ran out; raise timeout or diagnose.parallel")
	errTokens = errors.New("too few tokens are left beside what edits need; raise llm.max_run_tokens")
	errCached = errors.New("that reply is from the cache")
)

// reader sends one night's questions to the model, and knows when to stop.
type reader struct {
	Stage
	run   *runner.Run
	store judgments.Store
	// tokenLimit is how many tokens the whole run may have spent when the reader is done.
	tokenLimit int

	mu       sync.Mutex
	runBytes int
	// pendingTokens estimates the requests that are under way.
	pendingTokens  int
	hasRead        bool
	failuresInARow int
	// stopped says why the model is not asked again, and skipped why it gets no more of the present skill's runs.
	stopped, skipped error
}

func (s Stage) newReader(run *runner.Run, tokenLimit int) *reader {
	return &reader{
		Stage: s, run: run, tokenLimit: tokenLimit, runBytes: min(maxRunBytes, run.Config.Evidence.MaxTokens*prompt.BytesPerToken),
		store: judgments.Store{Data: run.Data.Dir, Warn: func(damage error) { run.Log.Warnf("%v", damage) }},
	}
}

// tokens estimates what the questions take.
func (r *reader) tokens(questions []question) (sum int) {
	for _, q := range questions {
		request, _ := q.request(r.Skills, r.runBytes) // The error comes again when the question is asked.
		sum += requestTokens(request)
	}
	return sum
}

func requestTokens(request llm.Request) int {
	size := 0
	for _, m := range request.Messages {
		size += len(m.Content)
	}
	return size/prompt.BytesPerToken + replyTokens
}

func (r *reader) parallel() int {
	switch settings := r.run.Config; {
	case settings.Diagnose.Parallel > 0:
		return settings.Diagnose.Parallel
	case len(settings.LLM.Command) > 0:
		return 1 // A user's script may not be safe to run twice at once.
	}
	return 4
}

// readAll returns the assessments in the questions' order, and says why some are missing. It leaves keep tokens unspent.
// Until the model has given one usable reply, questions go one at a time, so that a model that cannot give any costs little.
func (r *reader) readAll(ctx context.Context, of subject, questions []question, keep int) (assessments []assessment, shortfall string) {
	if len(questions) > 0 && r.stopped == nil {
		r.run.Log.Infof("%s is reading %d of the runs of %s", r.Model.Name(), len(questions), of.label())
	}
	progress := r.run.Log.Progress("Reading", int64(len(questions)))
	defer progress.Done()
	all, errs := make([]assessment, len(questions)), make([]error, len(questions))
	var group errgroup.Group
	group.SetLimit(r.parallel())
	for i, alone := 0, !r.hasRead; i < len(questions); i++ {
		read := func(i int) {
			all[i], errs[i] = r.read(ctx, questions[i], keep)
			progress.Add(1)
		}
		if alone {
			read(i)
			alone = errs[i] != nil
			continue
		}
		group.Go(func() error { read(i); return nil })
	}
	_ = group.Wait()
	r.skipped = nil
	var last error
	for i, err := range errs {
		if err == nil {
			assessments = append(assessments, all[i])
		} else {
			last = err
		}
	}
	if last != nil {
		shortfall = redact.Text(fmt.Sprintf("%d of %d runs were not read: %v", len(questions)-len(assessments), len(questions), last))
	}
	return assessments, shortfall
}

// read asks one question. One that is too long for the server is asked again with half as much of the run, and so are all later ones.
func (r *reader) read(ctx context.Context, q question, keep int) (found assessment, err error) {
	r.mu.Lock()
	size := r.runBytes
	r.mu.Unlock()
	for {
		request, err := q.request(r.Skills, size)
		if err == nil {
			found, err = ask(ctx, r, request, keep, q.check)
		}
		if !errors.Is(err, llm.ErrTooLong) || size/2 < minRunBytes {
			r.record(ctx, err, size)
			return found, err
		}
		size /= 2
	}
}

// record counts the result of a question whose run was limited to size.
func (r *reader) record(ctx context.Context, err error, size int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case err == nil:
		r.hasRead, r.failuresInARow, r.runBytes = true, 0, min(r.runBytes, size)
	// A cached failure cost nothing. If it counted, the same few runs would end the reading every night.
	case r.stopped != nil, r.skipped != nil, ctx.Err() != nil, errors.Is(err, errTokens), errors.Is(err, errCached):
	default:
		r.failuresInARow++
		why := fmt.Errorf("%s gave nothing usable %d times in a row (%w)", r.Model.Name(), r.failuresInARow, err)
		if r.failuresInARow >= maxFailures {
			r.stopped = why
		} else if !r.hasRead && r.failuresInARow >= maxFailuresAtFirst {
			r.skipped = why
		}
	}
}

// ask returns the checked reply. One that has the right form and fails a check gets one retry.
func ask[T any](ctx context.Context, r *reader, request llm.Request, keep int, check func(llm.Reply) (T, error)) (answer T, err error) {
	reply, err := r.chat(ctx, request, keep)
	if err != nil {
		return answer, err
	}
	if answer, err = check(reply); err != nil && !errors.Is(err, errNoAnswer) {
		if request, err = prompt.Retry(r.Skills, request, reply, err); err != nil {
			return answer, err
		}
		if reply, err = r.chat(ctx, request, keep); err != nil {
			return answer, err
		}
		answer, err = check(reply)
	}
	if err != nil && reply.Cached {
		err = fmt.Errorf("%w; %w", err, errCached)
	}
	return answer, err
}

// chat sends a request unless it would leave fewer than keep tokens under the reader's limit.
func (r *reader) chat(ctx context.Context, request llm.Request, keep int) (llm.Reply, error) {
	tokens := requestTokens(request)
	r.mu.Lock()
	used, refusal := r.Model.Usage(), cmp.Or(r.stopped, r.skipped)
	if refusal == nil && used.Prompt+used.Completion+r.pendingTokens+tokens+keep > r.tokenLimit {
		refusal = errTokens
	}
	if refusal != nil {
		r.mu.Unlock()
		return llm.Reply{}, refusal
	}
	r.pendingTokens += tokens
	r.mu.Unlock()

	reply, err := r.Model.Chat(ctx, request)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.pendingTokens -= tokens
	if errors.Is(err, llm.ErrUnavailable) {
		r.stopped = err
	} else if errors.Is(err, llm.ErrBudget) {
		err = errTokens
	}
	return reply, err
}

func (r *reader) diagnosisOf(found assessment) judgments.Diagnosis {
	return judgments.Diagnosis{
		Run: found.of, StepIndex: found.StepIndex, Quote: found.Quote, Blame: found.Blame, Diagnosis: found.Diagnosis.Diagnosis,
		Model: r.Model.Name(), DiagnosedAt: r.run.AsOf.UnixMicro(),
	}
}
