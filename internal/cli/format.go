package cli

import (
	"encoding/json"
	"errors"
	"io"

	"github.com/spf13/cobra"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"sigs.k8s.io/yaml"

	"mcremediation.io/operator/internal/text/terminal"
)

// format is the value of -o. The zero value is text for people.
type format string

const (
	formatText format = ""
	formatJSON format = "json"
	formatYAML format = "yaml"
	// formatSARIF is only for a [checkFormat].
	formatSARIF format = "sarif"
)

func (f *format) addFlag(cmd *cobra.Command) {
	cmd.Flags().VarP(f, "output", "o", "Print json or yaml instead of text")
	utilruntime.Must(cmd.RegisterFlagCompletionFunc("output",
		cobra.FixedCompletions([]string{string(formatJSON), string(formatYAML)}, cobra.ShellCompDirectiveNoFileComp)))
}

// Set, String and Type make format a pflag.Value.
func (f *format) Set(value string) error {
	if format(value) != formatJSON && format(value) != formatYAML {
		return errors.New("must be json or yaml")
	}
	*f = format(value)
	return nil
}

func (f *format) String() string { return string(*f) }
func (f *format) Type() string   { return "format" }

// checkFormat is the -o of check.
type checkFormat struct{ format }

func (f *checkFormat) addFlag(cmd *cobra.Command) {
	cmd.Flags().VarP(f, "output", "o", "Print json, yaml or sarif instead of text")
	utilruntime.Must(cmd.RegisterFlagCompletionFunc("output",
		cobra.FixedCompletions([]string{string(formatJSON), string(formatYAML), string(formatSARIF)}, cobra.ShellCompDirectiveNoFileComp)))
}

func (f *checkFormat) Set(value string) error {
	if format(value) == formatSARIF {
		f.format = formatSARIF
	} else if f.format.Set(value) != nil {
		return errors.New("must be json, yaml or sarif")
	}
	return nil
}

// print writes value as JSON or YAML, or else what text returns.
func (f *format) print(out io.Writer, value any, text func() string) error {
	switch *f {
	case formatJSON:
		encoder := json.NewEncoder(out)
		encoder.SetIndent("", "  ")
		encoder.SetEscapeHTML(false)
		return encoder.Encode(value)
	case formatYAML:
		data, err := yaml.Marshal(value)
		if err != nil {
			return err
		}
		_, err = out.Write(data)
		return err
	default:
		_, err := io.WriteString(out, text())
		return err
	}
}

// answer is one of package report's.
type answer interface{ Text(terminal.Style) string }

func (a *app) print(output format, result answer) error {
	return output.print(a.Out, result, func() string { return result.Text(a.style) })
}
