package publish

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/skillmend/skillmend/pipeline/proposal"
	"github.com/skillmend/skillmend/stages/publish/internal/forge"
)

func TestAfterASecondaryRateLimitTheForgeIsAskedAgain(t *testing.T) {
	for retryAfter, want := range map[string]string{"": "[1m0s]", "30": "[30s]"} {
		t.Run(want, func(t *testing.T) {
			w := newClone(t)
			w.git(w.origin, "branch", "edit")
			w.hub.onCreate(false, func(out http.ResponseWriter, _ *http.Request) {
				if retryAfter != "" {
					out.Header().Set("Retry-After", retryAfter)
				}
				reply(out, 403, map[string]string{
					"message":           "You have exceeded a secondary rate limit. Please wait a few minutes before you try again.",
					"documentation_url": "https://docs.github.com/rest/overview/rate-limits-for-the-rest-api#about-secondary-rate-limits",
				})
			})
			client, err := w.publisher.start(runAt(1), systemActor).forge()
			w.must(err)
			var waits []time.Duration
			client.Wait = func(_ context.Context, d time.Duration, _ error) error {
				waits = append(waits, d)
				return nil
			}
			pull, err := client.Open(t.Context(), forge.Request{Title: "Edit", Branch: "edit", Base: "main"})
			w.must(err)
			w.must(client.AddLabels(t.Context(), pull.Number, []string{"skills"}))
			equal(t, "waits", fmt.Sprint(waits), want)
			equal(t, "pull requests", len(w.hub.pulls), 1)
		})
	}
}

func TestOnlyTheMissingPermissionIsNamed(t *testing.T) {
	advice := map[string]string{
		writeContents: "contents: write", writePulls: "pull-requests: write", writeIssues: "issues: write",
		readMembers: "read the organization's members", actionsCreatePulls: "Allow GitHub Actions to create",
	}
	for denied := range advice {
		t.Run(denied, func(t *testing.T) {
			w := newClone(t)
			w.publisher.Config.Publish.Labels, w.publisher.Config.Publish.Reviewers = []string{"new"}, []string{"acme/qa"}
			w.hub.denied[denied] = true
			w.draft("deploy")
			_, err := w.try()
			said := fmt.Sprint(err, &w.log)
			for permission, words := range advice {
				if permission == denied {
					contains(t, said, words)
				} else {
					lacks(t, said, words)
				}
			}
		})
	}
}

func TestARefusalThatNoPermissionWouldCureNamesNone(t *testing.T) {
	w := newClone(t)
	w.hub.onCreate(false, func(w http.ResponseWriter, _ *http.Request) {
		refuse(w, 403, "Repository was archived so is read-only.")
	})
	w.draft("deploy")
	_, err := w.try()
	contains(t, fmt.Sprint(err), "archived")
	lacks(t, fmt.Sprint(err), "token needs")
}

func TestARefusedReviewerOrLabelCostsNoOther(t *testing.T) {
	w := newClone(t)
	settings := &w.publisher.Config.Publish
	settings.Labels, settings.Reviewers = []string{"new", "skills"}, []string{"acme/qa", "stranger", "@maintainer"}
	w.hub.denied[writeIssues], w.hub.denied[readMembers] = true, true
	p := w.draft("deploy")
	w.night()
	w.expect(p, proposal.Proposed)
	equal(t, "labels and reviewers", strings.Join(w.hub.posted, " "), `["skills"] {"reviewers":["maintainer"]}`)
	contains(t, w.log.String(), "new: POST", "stranger: POST", "qa: POST")
}

// requireSignatures makes the remote refuse an unsigned commit, in GitHub's words.
func (w *world) requireSignatures() {
	hook := filepath.Join(w.origin, "hooks", "update")
	w.write(hook, "#!/bin/sh\ngit cat-file commit \"$3\" | grep -q ^gpgsig || { echo 'Commits must have verified signatures.'; exit 1; }\n")
	w.must(os.Chmod(hook, 0o755))
}

func TestCommitsAreSignedWhenGitIsSetTo(t *testing.T) {
	if _, err := exec.LookPath("ssh-keygen"); err != nil {
		t.Skip("ssh-keygen is not installed")
	}
	w := newClone(t)
	w.requireSignatures()
	p := w.draft("deploy")
	_, err := w.try()
	contains(t, fmt.Sprint(err), "verified signatures", "set commit.gpgSign")

	key := filepath.Join(t.TempDir(), "key")
	for name, value := range map[string]string{"commit.gpgsign": "yes", "gpg.format": "ssh", "user.signingkey": key} {
		w.git(w.dir, "config", name, value)
	}
	_, err = w.try()
	contains(t, fmt.Sprint(err), "git needs a signing key")
	w.expect(p, proposal.Draft)

	w.must(exec.Command("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key).Run())
	w.night()
	w.write(key+".allowed", "bot@example.com "+w.read(key+".pub"))
	verdict := w.git(w.origin, "-c", "gpg.ssh.allowedSignersFile="+key+".allowed", "log", "-1", "--format=%G?", w.expect(p, proposal.Proposed).Branch)
	equal(t, "git's verdict on the signature", verdict, "G")
}
