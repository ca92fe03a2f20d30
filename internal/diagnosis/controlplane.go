package diagnosis

import "mcremediation.io/operator/internal/cluster"

func controlPlaneFindings(*cluster.Snapshot) []Finding { return nil }
