package operator

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/go-logr/logr"
	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	authenticationclient "k8s.io/client-go/kubernetes/typed/authentication/v1"
	authorizationclient "k8s.io/client-go/kubernetes/typed/authorization/v1"
	"k8s.io/client-go/rest"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"
)

// +kubebuilder:rbac:groups=authentication.k8s.io,resources=tokenreviews,verbs=create
// +kubebuilder:rbac:groups=authorization.k8s.io,resources=subjectaccessreviews,verbs=create

// MetricsOptions say how metrics are served.
type MetricsOptions struct {
	// Address is where to listen. "0" is nowhere.
	Address string
	// Secure asks for TLS, and for a token that may get /metrics.
	Secure bool
	// CertDir holds the certificate and its key, which are reloaded when they change. Without them, one is self-signed.
	CertDir, CertName, KeyName string
}

func (o MetricsOptions) server() metricsserver.Options {
	options := metricsserver.Options{BindAddress: o.Address, SecureServing: o.Secure, CertDir: o.CertDir, CertName: o.CertName, KeyName: o.KeyName}
	if o.Secure {
		options.FilterProvider = requireToken
	}
	return options
}

// reviewer asks the API server about a scraper. controller-runtime has a filter for this, but it links
// the API server's own libraries, which would add some 15 MiB to the manager's memory.
type reviewer struct {
	tokens authenticationclient.TokenReviewInterface
	access authorizationclient.SubjectAccessReviewInterface
}

func requireToken(config *rest.Config, httpClient *http.Client) (metricsserver.Filter, error) {
	// Anybody who reaches the port can cause a review, so they are limited.
	config = rest.CopyConfig(config)
	config.QPS, config.Burst = 10, 20
	authentication, authenticationErr := authenticationclient.NewForConfigAndClient(config, httpClient)
	authorization, authorizationErr := authorizationclient.NewForConfigAndClient(config, httpClient)
	if err := errors.Join(authenticationErr, authorizationErr); err != nil {
		return nil, err
	}
	r := reviewer{tokens: authentication.TokenReviews(), access: authorization.SubjectAccessReviews()}
	return func(log logr.Logger, next http.Handler) (http.Handler, error) {
		return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
			status, err := r.review(request)
			if err != nil {
				log.Error(err, "Cannot check who asks for the metrics")
			}
			if status != http.StatusOK {
				http.Error(w, http.StatusText(status), status)
				return
			}
			next.ServeHTTP(w, request)
		}), nil
	}, nil
}

func (r reviewer) review(request *http.Request) (status int, err error) {
	ctx, cancel := context.WithTimeout(request.Context(), 10*time.Second)
	defer cancel()
	kind, token, _ := strings.Cut(request.Header.Get("Authorization"), " ")
	if !strings.EqualFold(kind, "Bearer") || token == "" {
		return http.StatusUnauthorized, nil
	}
	who, err := r.tokens.Create(ctx, &authenticationv1.TokenReview{Spec: authenticationv1.TokenReviewSpec{Token: token}}, metav1.CreateOptions{})
	if err != nil {
		return http.StatusInternalServerError, err
	}
	if !who.Status.Authenticated {
		return http.StatusUnauthorized, nil
	}
	user := who.Status.User
	question := authorizationv1.SubjectAccessReviewSpec{
		User: user.Username, UID: user.UID, Groups: user.Groups, Extra: map[string]authorizationv1.ExtraValue{},
		NonResourceAttributes: &authorizationv1.NonResourceAttributes{Path: request.URL.Path, Verb: strings.ToLower(request.Method)},
	}
	for key, value := range user.Extra { // OpenShift keeps a token's scopes here
		question.Extra[key] = authorizationv1.ExtraValue(value)
	}
	answer, err := r.access.Create(ctx, &authorizationv1.SubjectAccessReview{Spec: question}, metav1.CreateOptions{})
	switch {
	case err != nil:
		return http.StatusInternalServerError, err
	case !answer.Status.Allowed:
		return http.StatusForbidden, nil
	}
	return http.StatusOK, nil
}
