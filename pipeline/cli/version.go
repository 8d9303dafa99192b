package cli

import (
	"cmp"
	"fmt"
	"regexp"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/skillmend/skillmend/pipeline/lake"
)

// The Makefile sets these when it links. Other builds take them from what Go records.
var linkedVersion, linkedCommit string

type buildInfo struct {
	Version    string `json:"version"`
	Commit     string `json:"commit"`
	DataFormat int    `json:"data_format"`
}

// pseudoVersion is what go install calls an untagged commit.
var pseudoVersion = regexp.MustCompile(`\d{14}-([0-9a-f]{12})`)

func thisBuild() buildInfo {
	build := buildInfo{Version: linkedVersion, Commit: linkedCommit, DataFormat: lake.Format}
	if info, ok := debug.ReadBuildInfo(); ok {
		build.Version = cmp.Or(build.Version, info.Main.Version)
		for _, setting := range info.Settings {
			if setting.Key == "vcs.revision" {
				build.Commit = cmp.Or(build.Commit, setting.Value)
			}
		}
		if m := pseudoVersion.FindStringSubmatch(info.Main.Version); m != nil {
			build.Commit = cmp.Or(build.Commit, m[1])
		} else if info.Main.Sum != "" {
			// Go keeps no hash for a module installed by its tag, but the tag names the commit as well.
			build.Commit = cmp.Or(build.Commit, info.Main.Version)
		}
	}
	build.Version, build.Commit = cmp.Or(build.Version, "(devel)"), cmp.Or(build.Commit, "unknown")
	return build
}

func (a *app) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Name this build's commit and the data format that it writes",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			build := thisBuild()
			if a.flags.json {
				return printJSON(a.stdout, build)
			}
			_, err := fmt.Fprintf(a.stdout, "skillmend %s, commit %s, data format %d\n", build.Version, build.Commit, build.DataFormat)
			return err
		},
	}
}
