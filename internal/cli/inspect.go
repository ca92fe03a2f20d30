package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/validate/content"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/mco"
	"mcremediation.io/operator/internal/pick"
	"mcremediation.io/operator/internal/repair/local"
	"mcremediation.io/operator/internal/report"
	"mcremediation.io/operator/internal/text/terminal"
)

type inspectCommand struct {
	*app
	agentImage agentImage
	output     format
}

func newInspectCommand(a *app) *cobra.Command {
	c := &inspectCommand{app: a}
	cmd := &cobra.Command{
		Use:   "inspect node/NAME",
		Short: "Read a node's host, and say what is wrong there",
		Long: `Read a node's deployments, kernel arguments, free space, files and units, and say what is wrong there.

It runs the node agent in a temporary namespace, which needs cluster-admin and no operator.
It changes nothing on the host, and shows no file's contents.
It exits with 1 if something is wrong, and with 2 if nothing is but a part could not be examined.`,
		Example:           "  oc mcr inspect node/worker-1\n  oc mcr inspect worker-1 -o json --agent-image registry.example/mcremediation:v0.1.0",
		ValidArgsFunction: c.complete,
		RunE: func(cmd *cobra.Command, args []string) error {
			name, err := oneNode(args)
			if err != nil {
				return err
			}
			result, err := c.inspect(cmd.Context(), name)
			if err != nil {
				return err
			}
			err = a.print(c.output, result)
			if err == nil && len(result.Problems) == 0 && len(result.NotExamined) > 0 {
				return errIncomplete
			}
			return exitFor(len(result.Problems), err)
		},
	}
	c.agentImage.addFlag(cmd)
	c.output.addFlag(cmd)
	return cmd
}

func oneNode(args []string) (name string, err error) {
	if args = joinKind(args); len(args) != 1 {
		return "", usageErrorf("name one node, as node/NAME")
	}
	subject, err := parseSubject(args[0])
	if err != nil || subject.Kind == v1alpha1.SubjectPool || len(content.IsPathSegmentName(subject.Name)) > 0 {
		return "", usageErrorf("%q is not a node: write node/NAME", args[0])
	}
	return subject.Name, nil
}

func (c *inspectCommand) inspect(ctx context.Context, name string) (report.Inspection, error) {
	api, err := c.client()
	if err != nil {
		return report.Inspection{}, err
	}
	node, err := getNode(ctx, api, name)
	if err != nil {
		return report.Inspection{}, err
	}
	inspector := local.NewInspector(api, c.agentImage.find(ctx, api))
	defer func() {
		if err := inspector.Close(ctx); err != nil {
			c.warn(err.Error())
		}
	}()
	defer terminal.Progress(c.ErrOut, func() string { return "Waiting for the agent on " + node.Name })()
	reading, err := inspector.Read(ctx, node)
	if err != nil {
		return report.Inspection{}, fmt.Errorf("could not inspect node/%s: %w", name, err)
	}
	// An update may have begun while the image was pulled. If the Node cannot be read again, the older one will do.
	if latest, err := getNode(ctx, api, name); err == nil {
		node = latest
	}
	return report.OfInspection(mco.ReadNode(node), reading), nil
}

func getNode(ctx context.Context, api client.Reader, name string) (*corev1.Node, error) {
	node := &corev1.Node{}
	switch err := api.Get(ctx, client.ObjectKey{Name: name}, node); {
	case apierrors.IsNotFound(err):
		return nil, fmt.Errorf("the cluster has no node %q%s", name, didYouMean(name, pick.Names(nodesOf(readRoster(ctx, api, nil)), report.Argument)))
	case err != nil:
		return nil, fmt.Errorf("reading node/%s: %w", name, err)
	}
	return node, nil
}

func nodesOf(r roster) []v1alpha1.Subject {
	return pick.Where(r.subjects, func(s v1alpha1.Subject) bool { return s.Kind == v1alpha1.SubjectNode })
}

func (c *inspectCommand) complete(cmd *cobra.Command, args []string, prefix string) (offered []cobra.Completion, _ cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	api, err := c.client()
	if err != nil {
		return nil, cobra.ShellCompDirectiveError
	}
	for _, subject := range nodesOf(readRoster(cmd.Context(), api, nil)) {
		if argument, fits := completion(subject, prefix); fits {
			offered = append(offered, argument)
		}
	}
	return offered, cobra.ShellCompDirectiveNoFileComp
}
