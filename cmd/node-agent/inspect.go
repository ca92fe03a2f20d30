package main

import (
	"context"

	"mcremediation.io/operator/internal/agent"
	"mcremediation.io/operator/internal/agent/host"
)

// inspectHost puts a reading of the host into the request's Secret. Whoever asked for it judges it.
func inspectHost(ctx context.Context, h *host.Host, r agent.Request) agent.Result {
	reading, err := h.Inspect(ctx, r)
	if err == nil {
		err = handOver(ctx, r, agent.ReadingKey, reading.Encode())
	}
	if err != nil {
		return host.Failure(err)
	}
	return agent.Result{Outcome: agent.Done, Message: "wrote a reading of the host to Secret " + r.Secret}
}
