package main

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"mcremediation.io/operator/internal/agent"
	"mcremediation.io/operator/internal/agent/host"
)

// exportConfig copies the config on the host's disk into the request's Secret.
func exportConfig(ctx context.Context, h *host.Host, r agent.Request) agent.Result {
	config, err := h.CurrentConfig(r)
	if err == nil {
		config, err = compress(config)
	}
	if err == nil {
		err = handOver(ctx, r, agent.SecretKey, config)
	}
	if err != nil {
		return host.Failure(err)
	}
	return agent.Result{Outcome: agent.Done, Config: r.Config, Message: fmt.Sprintf("wrote %s to Secret %s", r.Config, r.Secret)}
}

func compress(config []byte) ([]byte, error) {
	var buffer bytes.Buffer
	writer := gzip.NewWriter(&buffer)
	_, err := writer.Write(config)
	if err := errors.Join(err, writer.Close()); err != nil {
		return nil, err
	}
	if buffer.Len() > corev1.MaxSecretSize {
		return nil, fmt.Errorf("the config is %d bytes compressed, and a Secret holds %d", buffer.Len(), corev1.MaxSecretSize)
	}
	return buffer.Bytes(), nil
}
