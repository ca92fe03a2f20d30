package main

import (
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
)

// handOver puts what a termination message cannot hold into the request's Secret.
func handOver(ctx context.Context, r agent.Request, key string, data []byte) error {
	err := patchSecret(ctx, r, key, data)
	if err == nil {
		return nil
	}
	if errors.Is(ctx.Err(), context.Canceled) {
		err = ctx.Err()
	}
	return fmt.Errorf("writing Secret %s: %w", r.Secret, err)
}

// patchSecret needs no right to read or create a Secret.
func patchSecret(ctx context.Context, r agent.Request, key string, data []byte) error {
	patch, err := json.Marshal(corev1.Secret{Data: map[string][]byte{key: data}})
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
