package monitoring

import (
	"strings"

	"github.com/grafana/grafana-foundation-sdk/go/common"
	"github.com/grafana/grafana-foundation-sdk/go/dashboard"
	"github.com/grafana/grafana-foundation-sdk/go/prometheus"
	"github.com/grafana/grafana-foundation-sdk/go/stat"
	"github.com/grafana/grafana-foundation-sdk/go/table"
	"github.com/grafana/grafana-foundation-sdk/go/timeseries"

	"mcremediation.io/operator/internal/fault"
)

var datasource = common.DataSourceRef{Type: new("prometheus"), Uid: new("${datasource}")}

// Dashboard shows what is stuck, why and since when, what waits for approval, how long repairs take, and what an upgrade would meet.
//
//nolint:staticcheck // only the newest Grafana loads the schema that replaces this one
func Dashboard() (dashboard.Dashboard, error) {
	const duration = "mcremediation_repair_duration_seconds_bucket{SCOPE,result=\"Succeeded\"}"
	return dashboard.NewDashboardBuilder("MCRemediation").Uid(name).Tags([]string{name, "openshift"}).
		Description("Nodes and pools that the Machine Config Operator has left stuck, and their repairs.").
		Readonly().Refresh("1m").Time("now-24h", "now").
		WithVariable(dashboard.NewDatasourceVariableBuilder("datasource").Label("Data source").Type("prometheus")).
		WithVariable(variable("job", "Job", "mcremediation_diagnoses_total")).
		WithVariable(variable("instance", "Instance", `mcremediation_diagnoses_total{job=~"$job"}`)).
		WithPanel(count("Stuck nodes", "Nodes that have a finding, or that their pool's has hit.",
			`count(max by (node) (mcremediation_node_finding_start_time_seconds{SCOPE,`+notRaising(fault.NoAlert)+`}))`)).
		WithPanel(count("Awaiting approval", "Repairs that start once a person approves them.", repairsIn("AwaitingApproval"))).
		WithPanel(count("In progress", "Repairs that are being carried out or checked.", repairsIn("Running|Verifying"))).
		WithPanel(count("Need a person", "Findings for which there is no safe action.", repairsIn("NeedsHuman"))).
		WithPanel(since("Nodes", "Each stuck node, its cause, and how long it has been stuck.", "node, pool, cause", "node")).
		WithPanel(since("Pools", "Each pool with a fault of its own, and how long it has had it.", "pool, cause", "pool")).
		WithPanel(list("Open repairs", "What each repair waits for. Approve one with oc mcr approve.",
			`max by (repair, subject, pool, cause, phase, reason) (mcremediation_open_repair_info{SCOPE})`, "Time", "Value").Span(24).Unit("none")).
		WithPanel(graph("Findings", "Findings by cause.", "none").
			WithTarget(query("A", `sum by (cause) (max by (pool, cause) (mcremediation_findings{SCOPE}))`).LegendFormat("{{cause}}"))).
		WithPanel(graph("Steps", "Steps that ended in the past hour, by action and result.", "none").
			WithTarget(query("A", `sum by (action, result) (increase(mcremediation_actions_total{SCOPE}[1h])) > 0`).LegendFormat("{{action}} {{result}}"))).
		WithPanel(graph("Time to repair", "From the start of a repair to the recovery, over the past day.", "s").
			WithTarget(query("A", `histogram_quantile(0.5, sum by (le) (increase(`+duration+`[1d])))`).LegendFormat("median")).
			WithTarget(query("B", `histogram_quantile(0.9, sum by (le) (increase(`+duration+`[1d])))`).LegendFormat("90th percentile"))).
		WithPanel(graph("Upgrade risks", "What stands in the way of the next upgrade. See each with oc mcr preflight.", "none").Span(24).NoValue("None").
			WithTarget(query("A", `max by (risk, severity) (mcremediation_upgrade_risks{SCOPE}) > 0`).LegendFormat("{{severity}}: {{risk}}"))).
		Build()
}

func repairsIn(phases string) string {
	return `sum(max by (pool, phase) (mcremediation_repairs{SCOPE,phase=~"` + phases + `"}))`
}

func variable(label, title, series string) *dashboard.QueryVariableBuilder {
	return dashboard.NewQueryVariableBuilder(label).Label(title).Datasource(datasource).
		Query(dashboard.StringOrMap{String: new("label_values(" + series + ", " + label + ")")}).
		Refresh(dashboard.VariableRefreshOnTimeRangeChanged).Multi(true).IncludeAll(true).AllValue(".+").
		Current(dashboard.VariableOption{
			Text: dashboard.StringOrArrayOfString{String: new("All")}, Value: dashboard.StringOrArrayOfString{String: new("$__all")},
		})
}

func query(id, expr string) *prometheus.DataqueryBuilder {
	return prometheus.NewDataqueryBuilder().RefId(id).Datasource(datasource).Expr(strings.ReplaceAll(expr, "SCOPE", `job=~"$job",instance=~"$instance"`))
}

// count shows 0, not "No data", when there is nothing to count.
func count(title, description, expr string) *stat.PanelBuilder {
	return stat.NewPanelBuilder().Title(title).Description(description).Datasource(datasource).Unit("none").Span(6).Height(4).
		ReduceOptions(common.NewReduceDataOptionsBuilder().Calcs([]string{"lastNotNull"})).
		Thresholds(dashboard.NewThresholdsConfigBuilder().Mode(dashboard.ThresholdsModeAbsolute).
			Steps([]dashboard.Threshold{{Color: "green"}, {Color: "orange", Value: new(1.0)}})).
		WithTarget(query("A", expr+" or vector(0)").Instant())
}

func since(title, description, labels, subject string) *table.PanelBuilder {
	return list(title, description, "time() - min by ("+labels+") (mcremediation_"+subject+"_finding_start_time_seconds{SCOPE})", "Time").Span(12).Unit("s")
}

// organize holds the options of Grafana's transformation of that name.
type organize struct {
	Exclude map[string]bool   `json:"excludeByName"`
	Rename  map[string]string `json:"renameByName"`
}

func list(title, description, expr string, hidden ...string) *table.PanelBuilder {
	columns := organize{Exclude: map[string]bool{}, Rename: map[string]string{"Value": "stuck for"}}
	for _, column := range hidden {
		columns.Exclude[column] = true
	}
	return table.NewPanelBuilder().Title(title).Description(description).Datasource(datasource).Height(8).NoValue("None").
		WithTarget(query("A", expr).Instant().Format(prometheus.PromQueryFormatTable)).
		WithTransformation(dashboard.DataTransformerConfig{Id: "organize", Options: columns})
}

func graph(title, description, unit string) *timeseries.PanelBuilder {
	return timeseries.NewPanelBuilder().Title(title).Description(description).Datasource(datasource).Unit(unit).Min(0).Span(8).Height(8).
		Legend(common.NewVizLegendOptionsBuilder().ShowLegend(true).DisplayMode(common.LegendDisplayModeList).Placement(common.LegendPlacementBottom))
}
