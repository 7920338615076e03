package wait

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/stackctl/stackctl/kube"
)

// Backend is the Service behind a webhook.
type Backend struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	Port      int32  `json:"port,omitempty"`
}

func (b Backend) hasEndpoint(ctx context.Context, view *kube.View) (Status, error) {
	status, err := endpointStatus(ctx, view, b.Namespace, b.Name)
	if status.State != Ready {
		status = pending("its Service %s/%s %s", b.Namespace, b.Name, status.Reason)
		status.behind = new(kube.Core("Service", b.Namespace, b.Name))
	}
	return status, err
}

// reached asks the API server itself to connect. Any answer from the backend will do.
func (b Backend) reached(ctx context.Context, view *kube.View) (Status, error) {
	if status, err := b.hasEndpoint(ctx, view); err != nil || status.State != Ready {
		return status, err
	}
	var code int
	// Without the last slash, the API server would first redirect.
	target := fmt.Sprintf("/api/v1/namespaces/%s/services/https:%s:%d/proxy/", b.Namespace, b.Name, cmp.Or(b.Port, 443))
	result := view.Core.CoreV1().RESTClient().Get().AbsPath(target).Do(kube.Patience(ctx, 0)).StatusCode(&code)
	// client-go gives the code of an error that it cannot decode, such as a plain-text 404, only in the error.
	if answer := new(apierrors.StatusError); code == 0 && errors.As(result.Error(), &answer) {
		code = int(answer.Status().Code)
	}
	if code == 0 || code == http.StatusTooManyRequests || code > http.StatusNotImplemented {
		return unwatched("the API server cannot reach Service %s/%s: %v", b.Namespace, b.Name, result.Error()), nil
	}
	return ready(), nil
}
