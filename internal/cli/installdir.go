package cli

import (
	"fmt"
	"strings"

	"mcremediation.io/operator/internal/cli/terminal"
	"mcremediation.io/operator/internal/installdir"
	"mcremediation.io/operator/internal/text"
)

// installOutput is what check --install-dir prints with -o. After --fix it reports what is still wrong.
type installOutput struct {
	*installdir.Report `json:",inline"`
	Fixed              []installdir.Difference `json:"fixed,omitempty"`
	Written            []string                `json:"written,omitempty"`
}

func (c *checkCommand) checkInstallDir() error {
	dir, err := installdir.Load(c.installDir)
	if err != nil {
		return err
	}
	before, err := dir.Check()
	if err != nil {
		return err
	}
	result := installOutput{Report: before}
	if c.fix {
		if result.Written, result.Report, err = dir.Fix(before); err != nil {
			return err
		}
	}
	for _, difference := range before.Differences {
		if !result.Has(difference) {
			result.Fixed = append(result.Fixed, difference)
		}
	}
	return exitFor(result.Findings, c.output.print(c.Out, result, func() string { return c.describeInstall(result) }))
}

func (c *checkCommand) describeInstall(result installOutput) string {
	var out strings.Builder
	line := func(label, format string, args ...any) {
		fmt.Fprintln(&out, label, terminal.Printable(fmt.Sprintf(format, args...)))
	}
	differ := func(label string, differences []installdir.Difference) {
		for _, d := range differences {
			line(label, "%s: %s in the %s, %s in the Machines (%s)", d.Field, d.Value, d.In, d.MachineValue, text.List(d.Machines))
		}
	}
	differ(c.style.Good("fixed:"), result.Fixed)
	for _, file := range result.Written {
		line(c.style.Good("wrote:"), "%s", file)
	}
	differ(c.style.Caution("warning:"), result.Differences)
	for _, refusal := range result.Refusals {
		line(c.style.Caution("--fix changes nothing:"), "%s", refusal)
	}
	for _, note := range result.Notes {
		line(c.style.Caution("note:"), "%s", note)
	}
	if out.Len() > 0 {
		out.WriteString("\n")
	}
	return out.String() + c.describeFindings(result.Findings, nil, "Nothing is wrong with the manifests.")
}
