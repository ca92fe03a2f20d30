package action_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/action"
	"mcremediation.io/operator/internal/cluster"
)

func TestOutcomeOfARebuild(t *testing.T) {
	step, yes := v1alpha1.Step{Action: v1alpha1.ActionRebuildImage, ImageConfig: "layers", Build: "build"}, cluster.Condition{True: true}
	for name, c := range map[string]struct {
		build  cluster.ImageBuild
		change func(*cluster.Snapshot)
		want   action.Outcome
	}{
		"the old one is still there": {build: cluster.ImageBuild{UID: "old", Failed: yes}, want: action.Awaited},
		"there is none":              {change: func(s *cluster.Snapshot) { s.ImageBuilds = nil }, want: action.Awaited},
		"it runs":                    {want: action.Awaited},
		"it has succeeded":           {build: cluster.ImageBuild{Succeeded: yes}, want: action.Reached},
		"it has failed":              {build: cluster.ImageBuild{Failed: yes}, want: action.Missed},
		"it was interrupted":         {build: cluster.ImageBuild{Interrupted: yes}, want: action.Overtaken},
		"nothing was asked":          {change: func(s *cluster.Snapshot) { s.ImageConfigs[0].Rebuilt = nil }, want: action.Overtaken},
		"image mode has ended":       {change: func(s *cluster.Snapshot) { s.ImageConfigs = nil }, want: action.Overtaken},
		"nothing could be read": {change: func(s *cluster.Snapshot) {
			s.ImageConfigs = nil
			s.NoteGap(cluster.PartImageBuilds, cluster.GapFailed)
		}, want: action.Awaited},
	} {
		c.build.Name = step.Build
		s := &cluster.Snapshot{
			ImageConfigs: []*cluster.ImageConfig{{Name: step.ImageConfig, CurrentBuild: step.Build, Rebuilt: []cluster.BuildRef{{Name: step.Build, UID: "old"}}}},
			ImageBuilds:  []*cluster.ImageBuild{&c.build},
		}
		if c.change != nil {
			c.change(s)
		}
		got, _ := action.Of(step.Action).Outcome(s, step)
		NewWithT(t).Expect(got).To(Equal(c.want), name)
	}
}
