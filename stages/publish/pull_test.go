package publish

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/google/go-github/v62/github"

	"github.com/skillmend/skillmend/pipeline/proposal"
	"github.com/skillmend/skillmend/pipeline/runner"
)

func TestPullRequestFromAShallowClone(t *testing.T) {
	w := newClone(t)
	settings := &w.publisher.Config.Publish
	settings.Labels, settings.Reviewers, settings.Draft = []string{"skills"}, []string{"maintainer", "acme/qa"}, true
	w.git(w.dir, "config", "http."+w.hub.URL+"/.extraheader", "AUTHORIZATION: basic left-by-checkout")
	w.git(w.origin, "config", "receive.denyNonFastForwards", "true")
	w.upstream(march(1), "Reword", w.reword("Read the request.", "Read it twice."))
	p := w.draft("deploy")

	w.night()
	p = w.expect(p, proposal.Proposed)
	pr := w.hub.pulls[0]
	equal(t, "the address", p.PRURL, *pr.HTMLURL)
	equal(t, "title, base and draft", fmt.Sprint(*pr.Title, "|", *pr.Base.Ref, "|", *pr.Draft), "skillmend: mend deploy, which failed 10 of 20 runs|main|true")
	equal(t, "the parent", w.git(w.origin, "rev-parse", p.Branch+"^"), w.git(w.origin, "rev-parse", "main"))
	contains(t, w.show(w.origin, p.Branch), "Read it twice.", newStep)
	equal(t, "labels and reviewers", strings.Join(w.hub.posted, " "), `["skills"] {"reviewers":["maintainer"]} {"team_reviewers":["qa"]}`)
	lacks(t, w.read(".git/config")+w.log.String(), token)

	equal(t, "news of the second night", w.night(), "")
	equal(t, "pull requests", len(w.hub.pulls), 1)
}

func TestOnePullRequestThroughFaults(t *testing.T) {
	answer := func(status int, header ...string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			for i := 0; i < len(header); i += 2 {
				w.Header().Set(header[i], header[i+1])
			}
			refuse(w, status, http.StatusText(status))
		}
	}
	hangUp := func(w http.ResponseWriter, _ *http.Request) {
		connection, _, _ := http.NewResponseController(w).Hijack()
		connection.Close()
	}
	for name, c := range map[string]struct {
		works  bool
		answer http.HandlerFunc
	}{
		"502 after it worked": {true, answer(502)},
		"502 before":          {false, answer(502)},
		"a lost connection":   {true, hangUp},
		"half an answer":      {true, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, `{"number":`) }},
		"a duplicate":         {true, answer(422)},
		"a rate limit":        {false, answer(429, "Retry-After", "0")},
	} {
		t.Run(name, func(t *testing.T) {
			w := newClone(t)
			w.hub.onCreate(c.works, c.answer)
			p := w.draft("deploy")
			w.night()
			equal(t, "its number", w.expect(p, proposal.Proposed).PRNumber, 1)
			equal(t, "pull requests", len(w.hub.pulls), 1)
		})
	}
}

func TestOneSkillsFailureStopsNoOther(t *testing.T) {
	w := newClone(t)
	w.write("skills/unpushed.md", skillText("unpushed"))
	w.hub.onCreate(false, func(w http.ResponseWriter, _ *http.Request) { refuse(w, 422, "Validation Failed") })
	fine := w.draft("review")
	failing := w.draft("deploy", func(p *proposal.Proposal) { p.FailedExecutions = 15 })
	w.draft("unpushed")
	_, err := w.try()
	contains(t, fmt.Sprint(err), "deploy (proposal "+failing.ID, "Validation Failed", "skills/unpushed.md is not on the branch main")
	w.expect(fine, proposal.Proposed)
	w.expect(failing, proposal.Draft)

	// The branch that was pushed is used, though the base has moved on.
	w.upstream(march(1), "Add notes", func(dir string) { w.write(dir+"/notes.txt", "notes") })
	_, _ = w.try()
	equal(t, "its branches", w.git(w.origin, "branch", "--list", "skillmend/deploy-*"), w.expect(failing, proposal.Proposed).Branch)
}

func TestAPersonsCommitsAreNeverOverwritten(t *testing.T) {
	w := newClone(t)
	w.hub.onCreate(false, func(w http.ResponseWriter, _ *http.Request) { refuse(w, 403, "Resource not accessible by integration") })
	p := w.draft("deploy")
	_, err := w.try()
	contains(t, fmt.Sprint(err), "the token needs pull-requests: write")
	branch := w.git(w.origin, "branch", "--list", "skillmend/*")
	w.upstream(march(2), "Polish", func(dir string) {
		w.git(dir, "checkout", branch)
		w.write(dir+"/notes.txt", "mine")
	})
	theirs := w.git(w.origin, "rev-parse", branch)

	w.night()
	equal(t, "their branch", w.git(w.origin, "rev-parse", branch), theirs)
	equal(t, "ours", w.git(w.origin, "diff", "--name-only", "main", w.expect(p, proposal.Proposed).Branch), deployFile)
}

func TestAnEditThatTheBaseHasOvertakenIsRefused(t *testing.T) {
	for upstream, reason := range map[string]string{"Run nothing.": "does not fit", newStep: "has this edit already"} {
		t.Run(reason, func(t *testing.T) {
			w := newClone(t)
			w.upstream(march(1), "Fix it by hand", w.reword(oldStep, upstream))
			p := w.draft("deploy")
			w.night()
			contains(t, w.expect(p, proposal.Refused).Reason, reason)
			equal(t, "pull requests", len(w.hub.pulls), 0)
		})
	}
}

func TestMaxOpenHoldsBackTheLeastFailing(t *testing.T) {
	w := newClone(t)
	w.publisher.Config.Publish.MaxOpen = 1
	w.hub.add(&github.PullRequest{Head: ownRef("feature"), Base: ownRef("main")})
	worst := w.draft("deploy", func(p *proposal.Proposal) { p.FailedExecutions = 15 })
	other := w.draft("review")
	contains(t, w.night(), "held_back: Proposal "+other.ID, "publish.max_open is 1")
	w.hub.end(w.expect(worst, proposal.Proposed).PRNumber, false, march(1))
	w.night()
	w.expect(other, proposal.Proposed)
}

func TestAnotherRepositoryIsNotPushedTo(t *testing.T) {
	w := newClone(t)
	vendored := w.path("skills/vendored")
	w.write(vendored+"/theirs.md", skillText("theirs"))
	w.git(vendored, "init")
	w.commit(vendored, march(-30), "Add a skill")
	w.git(vendored, "remote", "add", "origin", w.hub.URL+"/vendor/skills.git")
	p := w.draft("theirs")
	w.night()
	contains(t, w.git(vendored, "show", w.expect(p, proposal.Proposed).Branch), newStep)
	contains(t, w.log.String(), "is no clone of acme/skills")
}

func TestTokenTrouble(t *testing.T) {
	w := newClone(t)
	w.publisher.Token = ""
	w.night()
	contains(t, w.log.String(), "the forge was not asked")
	p := w.draft("deploy")
	_, err := w.try()
	contains(t, fmt.Sprint(err), "GITHUB_TOKEN is empty")
	w.publisher.Token = "an-expired-one"
	_, err = w.try()
	contains(t, fmt.Sprint(err), "401", "has expired")
	lacks(t, fmt.Sprint(err), w.publisher.Token)
	w.expect(p, proposal.Draft)
}

func TestADryRunDeliversNothing(t *testing.T) {
	w := newClone(t).withOverlays()
	global, local := w.draft("deploy"), w.draft("deploy", in("acme"))
	w.must(w.publisher.Publish(t.Context(), &runner.Run{AsOf: w.now, DryRun: true}))
	w.expect(global, proposal.Draft)
	w.expect(local, proposal.Draft)
	equal(t, "requests", len(w.hub.requests), 0)
}
