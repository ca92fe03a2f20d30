package bench_test

import (
	"fmt"
	"runtime"
	"slices"
	"syscall"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/labels"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/change"
	model "mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/diagnosis"
	"mcremediation.io/operator/internal/mco"
)

// configFault is a way to break a pool with as many new configs as it has old ones.
type configFault struct {
	name string
	// spoil changes the new config that has the number.
	spoil func(c *model.Config, number int)
	// reason is what a node says of the result, if the objects do not show it.
	reason string
	// found is what diagnose finds, and foreseen what check does.
	found, foreseen v1alpha1.Cause
}

func declares(entry func(number int) model.Entry) func(*model.Config, int) {
	return func(c *model.Config, number int) {
		c.Entries = append(c.Entries, entry(number))
		slices.SortFunc(c.Entries, model.CompareEntries)
	}
}

func dropin(number int) string {
	return fmt.Sprintf("%sa.service.d/%d.conf", mco.UnitDirectory, number)
}

var configFaults = []configFault{
	{name: "healthy", spoil: func(*model.Config, int) {}},
	{name: "fips", spoil: func(c *model.Config, _ int) { c.FIPS = true }, found: v1alpha1.CauseFIPSAdded, foreseen: v1alpha1.CauseFIPSAdded},
	{
		name: "conflict", found: v1alpha1.CausePathConflict, foreseen: v1alpha1.CausePathConflict,
		spoil: declares(func(n int) model.Entry { return model.Entry{Kind: model.KindDropin, Key: dropin(n), Content: 99} }),
	},
	{
		name: "unsupported", found: v1alpha1.CauseUnsupportedChange, foreseen: v1alpha1.CauseUnsupportedChange,
		spoil: declares(func(n int) model.Entry { return model.Entry{Kind: model.KindDirectory, Key: fmt.Sprint("/etc/", n)} }),
	},
	{
		name: "extension", found: v1alpha1.CauseInvalidConfig, foreseen: v1alpha1.CauseInvalidConfig,
		spoil: func(c *model.Config, n int) { c.Extensions = []string{fmt.Sprint("unknown-", n)} },
	},
	{
		name: "mode", found: v1alpha1.CauseInvalidConfig, foreseen: v1alpha1.CauseInvalidConfig,
		spoil: func(c *model.Config, _ int) { c.Entries[0].Mode, c.Problem = 644, "its mode is above 0777" },
	},
	{
		name: "apply", spoil: func(*model.Config, int) {}, found: v1alpha1.CauseApplyFailed,
		reason: "error enabling units: Failed to enable unit: Unit file autofs.service does not exist.",
	},
}

// sourceConfigs have four files each.
func sourceConfigs(prefix string, count int) []*model.Config {
	configs := make([]*model.Config, count)
	for i := range configs {
		configs[i] = &model.Config{Name: fmt.Sprintf("%s-%06d", prefix, i), Labels: labels.Set{mco.RoleLabel: mco.WorkerPool}}
		for file := range 3 {
			configs[i].Entries = append(configs[i].Entries, model.Entry{Key: fmt.Sprintf("/etc/%s/%d", configs[i].Name, file), Content: 7})
		}
		configs[i].Entries = append(configs[i].Entries, model.Entry{Key: dropin(i), Content: 7})
	}
	return configs
}

// withSources returns a cluster whose pools all select the worker configs, have completed the old ones, and are moving to the added too.
func withSources(old, added []*model.Config, reason string) *model.Snapshot {
	s := &model.Snapshot{
		Now: time.Now(), Live: true, Version: "4.9.0",
		Nodes: map[string]*model.Node{}, Pools: map[string]*model.Pool{}, Configs: map[string]*model.Config{},
	}
	render := func(pool string, sources []*model.Config) model.Render {
		merged := mco.Merge(sources, mco.ClusterRelease(s))
		merged.Name = fmt.Sprint("rendered-", pool, "-", len(sources))
		for _, c := range append(slices.Clip(sources), merged) {
			s.Configs[c.Name] = c
		}
		return model.Render{Name: merged.Name, Sources: model.ConfigNames(sources)}
	}
	for _, name := range []string{mco.WorkerPool, "infra", "edge"} {
		pool := &model.Pool{
			Name: name, Completed: render(name, old), Target: render(name, slices.Concat(old, added)),
			NodeSelector: labels.SelectorFromSet(labels.Set{name: ""}), ConfigSelector: labels.SelectorFromSet(old[0].Labels),
		}
		node := &model.Node{
			Name: name + "-0", Labels: labels.Set{name: ""}, Ready: true, State: model.StateDone, CurrentConfig: pool.Completed.Name, DesiredConfig: pool.Completed.Name,
		}
		if reason != "" {
			node.DesiredConfig, node.State, node.Reason, node.Cordoned = pool.Target.Name, model.StateDegraded, reason, true
		}
		s.Pools[name], s.Nodes[node.Name] = pool, node
	}
	return s
}

func cpuTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	NewWithT(b).Expect(syscall.Getrusage(syscall.RUSAGE_SELF, &usage)).To(Succeed())
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// measureGrowth reports the processor time for 1,000 and for 10,000 configs, and their ratio. That is near 10 if the cost is linear.
func measureGrowth(b *testing.B, fault configFault, want v1alpha1.Cause, prepare func(old, added []*model.Config) func() []v1alpha1.Finding) {
	var least [2]time.Duration
	for size, count := range []int{1000, 10_000} {
		added := sourceConfigs("60-new", count/2)
		for i, c := range added {
			fault.spoil(c, i)
		}
		judge := prepare(sourceConfigs("50-old", count/2), added)
		times := make([]time.Duration, 3)
		for i := range times {
			runtime.GC()
			start := cpuTime(b)
			findings := judge()
			times[i] = cpuTime(b) - start
			NewWithT(b).Expect(len(findings) > 0).To(Equal(want != ""))
			for _, f := range findings {
				NewWithT(b).Expect(f.Cause).To(Equal(want))
			}
		}
		least[size] = slices.Min(times)
		b.ReportMetric(least[size].Seconds()*1000, fmt.Sprintf("ms/%d-configs", count))
	}
	b.ReportMetric(float64(least[1])/float64(least[0]), "growth")
	b.ReportMetric(0, "ns/op")
}

func BenchmarkDiagnoseManyConfigs(b *testing.B) {
	for _, fault := range configFaults {
		b.Run(fault.name, func(b *testing.B) {
			measureGrowth(b, fault, fault.found, func(old, added []*model.Config) func() []v1alpha1.Finding {
				s := withSources(old, added, fault.reason)
				return func() (findings []v1alpha1.Finding) {
					for _, f := range diagnosis.Diagnose(s).Findings {
						findings = append(findings, f.Finding)
					}
					return findings
				}
			})
		})
	}
}

func BenchmarkCheckManyConfigs(b *testing.B) {
	for _, fault := range configFaults {
		b.Run(fault.name, func(b *testing.B) {
			measureGrowth(b, fault, fault.foreseen, func(old, added []*model.Config) func() []v1alpha1.Finding {
				s := withSources(old, nil, "")
				return func() (findings []v1alpha1.Finding) {
					for _, f := range change.Check(s, change.Proposal{Configs: added}).Findings {
						findings = append(findings, f.Finding)
					}
					return findings
				}
			})
		})
	}
}
