package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/test/machines"
	"mcremediation.io/operator/test/sim"
	"mcremediation.io/operator/test/testenv"
)

// step is one thing that the demo does or waits for.
type step func(context.Context) error

func policy() *v1alpha1.MCRemediation {
	return &v1alpha1.MCRemediation{ObjectMeta: metav1.ObjectMeta{Name: "default"}, Spec: v1alpha1.MCRemediationSpec{
		GracePeriod: &metav1.Duration{Duration: 2 * time.Second},
		Actions:     v1alpha1.ActionPermissions{RestoreFiles: v1alpha1.PermissionAutomatic, HoldControlPlane: v1alpha1.PermissionAutomatic},
	}}
}

// showOldCase needs the old release, since the MCO's bug has been fixed.
func (s *stage) showOldCase(ctx context.Context) error {
	return s.perform(ctx,
		title("1. FIPS is lost to a realtime kernel. Later releases do not have that bug, so this case always runs on "+oldRelease),
		s.create(realtimeConfig()), s.untilFailed("master-0"), s.cli(1, "diagnose"),
		s.create(policy()), s.untilRepair("pool-master-1", v1alpha1.PhaseSucceeded), s.untilHealthy, s.cli(0, "diagnose"))
}

func (s *stage) showOtherCases(ctx context.Context) error {
	autofs, dropin, controlPlaneNote := autofsConfig(), clashingConfig(s.release), ""
	budget := sim.Budget(metav1.NamespaceDefault, database, len(databaseNodes))
	if s.release == oldRelease {
		controlPlaneNote = " (a later release's API)"
	}
	return s.perform(ctx,
		title("2. A config fails after the drain and is deleted. The worker is left with a stale target"),
		s.create(autofs), s.untilFailed("worker-0"), s.remove(autofs), s.untilRenderedWithout("worker", autofs.Name), s.cli(1, "diagnose"),
		s.create(policy()), s.untilRepair("node-worker-0-1", v1alpha1.PhaseSucceeded), s.untilHealthy,

		title("3. A drop-in clashes with a file. Deleting the config is not enough, and the reboot needs one approval"),
		s.create(dropin), s.untilFailed("worker-0"), s.remove(dropin), s.untilRepair("node-worker-0-2", v1alpha1.PhaseAwaitingApproval),
		s.cli(0, "approve", "--yes", "node-worker-0-2"), s.untilRepair("node-worker-0-2", v1alpha1.PhaseSucceeded), s.untilHealthy,

		title("4. Somebody edits a managed file. It is restored with no drain and no reboot"),
		s.editFile, s.untilRepair("node-worker-1-1", v1alpha1.PhaseSucceeded), s.untilHealthy,

		title("5. The masters' Machines were resized before the installation, and their set's template was not"+controlPlaneNote),
		s.installControlPlane, s.untilRepair("control-plane-2", v1alpha1.PhaseAwaitingApproval),
		s.cli(0, "approve", "--yes", "control-plane-2"), s.untilRepair("control-plane-2", v1alpha1.PhaseSucceeded),

		title("6. A disruption budget needs both replicas of a database, and blocks a drain, as preflight foretells. That is for a person to mend"),
		s.create(budget), s.runDatabase, s.untilCounted(budget), s.cli(1, "preflight"), s.create(motdConfig()), s.untilCordoned("worker-0"), s.timeOutDrain("worker-0"),
		s.untilRepair("node-worker-0-3", v1alpha1.PhaseNeedsHuman), s.cli(1, "diagnose"),
		s.relax(budget), s.untilRepair("node-worker-0-3", v1alpha1.PhaseResolved), s.untilHealthy,

		s.showPrevention,

		title("The end"), s.cli(0, "diagnose"), s.cli(0, "status"), s.showMetrics)
}

func (s *stage) perform(ctx context.Context, steps ...step) error {
	for _, next := range steps {
		if err := next(ctx); err != nil {
			return errors.Join(err, s.sim.Failure())
		}
	}
	return nil
}

func title(text string) step {
	return func(context.Context) error {
		fmt.Printf("\n=== %s\n\n", text)
		return nil
	}
}

func (s *stage) editFile(context.Context) error {
	s.timeline.say("administrator", "edits "+sim.Chrony+" on worker-1")
	return s.sim.Disk("worker-1").Write(sim.Chrony, []byte("pool elsewhere.example\n"))
}

func (s *stage) installControlPlane(ctx context.Context) error {
	s.timeline.say("installer", "creates Machines of "+machines.Larger+", and a set whose template has "+machines.Size)
	return s.sim.InstallControlPlane(ctx, machines.AWSSet(), machines.AWSMasters(machines.Resize), machines.Larger)
}

func (s *stage) cli(code int, args ...string) step {
	return func(ctx context.Context) error {
		binary, err := testenv.Binary("kubectl-mcr")
		if err != nil {
			return err
		}
		fmt.Printf("\n$ oc mcr %s\n", strings.Join(args, " "))
		cmd := exec.CommandContext(ctx, binary, append([]string{"--kubeconfig", s.kubeconfig}, args...)...)
		cmd.Dir, cmd.Stdout, cmd.Stderr = s.dir, os.Stdout, os.Stderr
		err = cmd.Run()
		fmt.Println()
		if got := cmd.ProcessState.ExitCode(); got != code {
			return errors.Join(fmt.Errorf("oc mcr %s exited with %d, not %d", args[0], got, code), err)
		}
		return nil
	}
}

func (s *stage) showMetrics(ctx context.Context) error {
	metrics, err := s.manager.Metrics(ctx)
	fmt.Println("The operator's metrics, without zeros and buckets:")
	for line := range strings.Lines(metrics) {
		if strings.HasPrefix(line, "mcremediation_") && !strings.Contains(line, "_bucket") && !strings.HasSuffix(line, " 0\n") {
			fmt.Print("  ", line)
		}
	}
	return err
}
