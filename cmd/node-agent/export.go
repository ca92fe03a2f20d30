package main

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"mcremediation.io/operator/internal/agent"
	"mcremediation.io/operator/internal/agent/host"
)

// exportConfig copies the config on the host's disk into the request's Secret.
func exportConfig(ctx context.Context, h *host.Host, r agent.Request) agent.Result {
	config, err := h.CurrentConfig(r)
	if err != nil {
		return host.Failure(err)
	}
	if err := writeSecret(ctx, r, config); err != nil {
		if errors.Is(ctx.Err(), context.Canceled) {
			err = ctx.Err()
		}
		return host.Failure(fmt.Errorf("writing Secret %s: %w", r.Secret, err))
	}
	return agent.Result{Outcome: agent.Done, Config: r.Config, Message: fmt.Sprintf("wrote %s to Secret %s", r.Config, r.Secret)}
}

// writeSecret patches, so that the agent needs no right to read or create a Secret.
func writeSecret(ctx context.Context, r agent.Request, config []byte) error {
	compressed, err := compress(config)
	if err != nil {
		return err
	}
	if len(compressed) > corev1.MaxSecretSize {
		return fmt.Errorf("the config is %d bytes compressed, and a Secret holds %d", len(compressed), corev1.MaxSecretSize)
	}
	patch, err := json.Marshal(corev1.Secret{Data: map[string][]byte{agent.SecretKey: compressed}})
	if err != nil {
		return err
	}
	client, err := coreClient()
	if err != nil {
		return err
	}
	namespace, name := r.SecretName()
	err = client.Patch(types.MergePatchType).Namespace(namespace).Resource("secrets").Name(name).Body(patch).Do(ctx).Error()
	if apierrors.IsInvalid(err) || apierrors.IsBadRequest(err) {
		// These answers can quote the patch.
		return fmt.Errorf("the API server rejected the change as %s", apierrors.ReasonForError(err))
	}
	return err
}

func compress(data []byte) ([]byte, error) {
	var buffer bytes.Buffer
	writer := gzip.NewWriter(&buffer)
	_, err := writer.Write(data)
	err = errors.Join(err, writer.Close())
	return buffer.Bytes(), err
}

func coreClient() (*rest.RESTClient, error) {
	config, err := restConfig()
	if err != nil {
		return nil, err
	}
	scheme := runtime.NewScheme()
	if err := corev1.AddToScheme(scheme); err != nil {
		return nil, err
	}
	config.APIPath, config.GroupVersion = "/api", &corev1.SchemeGroupVersion
	config.NegotiatedSerializer = serializer.NewCodecFactory(scheme).WithoutConversion()
	return rest.RESTClientFor(config)
}

// restConfig has no fallback: the config holds the pull secret, and must not go to a guessed server.
func restConfig() (*rest.Config, error) {
	paths := os.Getenv(clientcmd.RecommendedConfigPathEnvVar)
	if paths == "" {
		return rest.InClusterConfig()
	}
	rules := clientcmd.ClientConfigLoadingRules{Precedence: filepath.SplitList(paths)}
	kubeconfig, err := rules.Load()
	if err != nil {
		return nil, err
	}
	return clientcmd.NewDefaultClientConfig(*kubeconfig, &clientcmd.ConfigOverrides{}).ClientConfig()
}
