package diagnosis

import (
	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/mco"
)

// input is what a rule judges: a node, its pool, and the error that it last reported.
type input struct {
	pool   *pool
	node   *cluster.Node
	reason mco.Reason
}

func (p *pool) input(n *cluster.Node) input {
	return input{pool: p, node: n, reason: p.reason(n.Reason)}
}

// rule returns the finding that it is named after, or nil to leave the node to the next rule.
type rule func(input) *Finding

// chain is rules in order. The first finding wins, so a rule may assume that those before it did not fit.
type chain []rule

func (c chain) evaluate(in input) *Finding {
	for _, rule := range c {
		if f := rule(in); f != nil {
			return f
		}
	}
	return nil
}
