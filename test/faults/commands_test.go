package faults_test

import (
	"fmt"
	"slices"
	"strings"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"mcremediation.io/operator/internal/repair/lease"
	"mcremediation.io/operator/test/manager"
	"mcremediation.io/operator/test/rig"
)

func (s *schedule) startCommand(node string) *rig.Command {
	s.injector.record("command: " + node)
	return s.StartCLI("", "repair", "--yes", "--agent-image", manager.Image, "node/"+node)
}

// twoCommands has two people repair two nodes at once, before there is an operator. A node may go down meanwhile.
func (s *schedule) twoCommands() {
	nodes := []string{s.lead(), s.neighbour()}
	s.slowToForce(true, nodes...)
	commands := []*rig.Command{s.startCommand(nodes[0]), s.startCommand(nodes[1])}
	for i, command := range commands {
		s.letCLILook(command, func() bool { return s.hasForcefile(nodes[i]) })
	}
	if i := slices.IndexFunc(nodes, s.hasForcefile); i >= 0 && s.random.IntN(2) == 0 {
		s.injector.record(s.perform(neighbourDown, s.pools[0], nodes[i]))
		s.letCLILook(commands[i], func() bool { return !s.hasForcefile(nodes[i]) })
	}
	s.slowToForce(false, nodes...)
	s.awaitCommands(s.mendHosts, commands...)
	s.start()
}

// commandBesideOperator starts a command together with the operator, or while the operator's forcefile waits.
func (s *schedule) commandBesideOperator() {
	nodes := []string{s.lead(), s.neighbour()}
	s.slowToForce(true, nodes...)
	s.start()
	if s.random.IntN(2) == 0 {
		s.runUntil("a forcefile", func() bool { return slices.ContainsFunc(nodes, s.hasForcefile) })
	}
	command := s.startCommand(s.neighbour())
	s.administer()
	s.letOperatorLook(command.Ended)
	s.slowToForce(false, nodes...)
	s.awaitCommands(s.administer, command)
}

// awaitCommands waits for them to exit. As a person would, it interrupts one that only waits for a deadline of minutes.
func (s *schedule) awaitCommands(meanwhile func() bool, commands ...*rig.Command) {
	const patience = 30 * time.Second
	for _, command := range commands {
		timer := time.AfterFunc(patience, command.Interrupt)
		s.await("the command's exit", func() bool {
			meanwhile()
			return command.Ended()
		})
		timer.Stop()
		s.injector.record(fmt.Sprintf("command exits %d: %q", command.Wait(), command.Stdout.String()+command.Stderr.String()))
	}
	// A command that exits in the middle of a disruption leaves the node's Lease to expire.
	if s.commandLeftLease() {
		s.injector.record("Lease left to expire")
		s.SetClockAhead(time.Hour)
		s.ringBell()
	}
}

func (s *schedule) commandLeftLease() bool {
	var leases coordinationv1.LeaseList
	s.Must(s.Client.List(s.T.Context(), &leases, client.InNamespace(lease.Namespace)))
	return slices.ContainsFunc(leases.Items, func(l coordinationv1.Lease) bool { return strings.HasPrefix(*l.Spec.HolderIdentity, lease.CLIHolder) })
}
