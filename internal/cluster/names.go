package cluster

import "mcremediation.io/operator/internal/pick"

// ConfigNames returns the configs' names, in the same order.
func ConfigNames(configs []*Config) []string {
	return pick.Names(configs, func(c *Config) string { return c.Name })
}

// NodeNames returns the nodes' names, in the same order.
func NodeNames(nodes []*Node) []string {
	return pick.Names(nodes, func(n *Node) string { return n.Name })
}
